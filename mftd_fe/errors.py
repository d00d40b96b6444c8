"""The failures that the toolkit expects."""


class InputError(Exception):
    """The user's input is at fault. The message names the cause and what would be right."""


class Infeasible(Exception):
    """One design cannot be analysed, for instance because it does not carry its load. The search goes on."""
