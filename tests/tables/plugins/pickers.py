"""Players of the games in enginepick.py."""


def _always(key, criteria):
    return {each: float(each == key) for each in criteria}


def best(state, instructions, criteria):
    return _always("c", criteria)


def worst(state, instructions, criteria):
    return _always("b", criteria)


def first_slot(state, instructions, criteria):
    return _always(next(iter(criteria)), criteria)


def fails_on_seed_1(state, instructions, criteria):
    if state.startswith("seed 1 "):
        raise RuntimeError("out of memory")
    return _always("c", criteria)


def garbles_first_pick(state, instructions, criteria):
    return {"z": 1.0} if state.endswith("nothing") else _always("c", criteria)
