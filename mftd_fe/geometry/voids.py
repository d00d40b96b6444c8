def without(space, areas):
    assert not areas
    return space
