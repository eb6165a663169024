"""The order in which the figures of a handoff are settled."""

from collections.abc import Sequence

from boundary_gate.engine.candidates.mentions import Said


def settling_order(said: Sequence[Said]) -> list[int]:
    """Those that state facts come first, and a result comes after its operands."""
    number = {each.figure: at for at, each in enumerate(said)}

    def turn(at: int) -> tuple[bool, int, bool]:
        figure = said[at].figure
        stated = said[at].fact is not None and not (figure.working or figure.operand_of)
        sentence = number.get(figure.sentence[0], 0) if figure.sentence else at
        # In "rose 5% to $21 from $20" the amounts come first, since the change is made of them.
        return not stated, sentence, bool(figure.relation and not figure.working)

    order: dict[int, None] = {}
    for at in sorted(range(len(said)), key=turn):
        figure = said[at].figure
        working = figure.working or figure.operand_of
        for operand in working.operands.values() if working else ():
            if operand in number and (figure.working or operand.start < figure.start):
                order.setdefault(number[operand])
        order.setdefault(at)
    return list(order)
