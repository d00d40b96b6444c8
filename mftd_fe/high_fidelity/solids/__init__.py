"""The high-fidelity model of a solid part: a smooth level set, cut from the design space, refined and verified."""
