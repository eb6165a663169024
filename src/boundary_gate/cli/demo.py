"""`boundary-gate demo`."""

from rich.console import Console
from rich.padding import Padding
from rich.text import Text

from boundary_gate import Gate
from boundary_gate import demo as pipeline
from boundary_gate.cli import common, terminal
from boundary_gate.model.printable import plural


def demo() -> None:
    """Watch one wrong figure travel through four scripted agents, without the gate and with it."""
    out = common.console()
    gate = Gate(pipeline.source(), on_fail="correct")
    out.print(
        f"Four agents report on an invented company, from {pipeline.SOURCE_NAME}. The agents are scripted, and no "
        "model is called: the researcher gets one figure wrong, and the others compute from the text that they "
        "receive. The gate is the real one.",
        soft_wrap=False,
    )
    results = {}
    for title, enforce in (("Without the gate", False), ("With the gate", True)):
        how = 'on_fail="correct"' if enforce else "verdicts shown, but nothing done about them"
        out.print(f"\n{title} ({how})\n", style="bold underline")
        results[title] = steps = pipeline.run(gate, enforce=enforce)
        for step in steps:
            _print_step(out, step)
    for title, steps in results.items():
        wrong = plural(sum(len(step.report.failures) for step in steps[1:]), "wrong figure")
        out.print(f"{title}, the later agents wrote {wrong}.", style="bold")
    out.print("\nNext: boundary-gate check handoff.txt --source report.pdf")


def _print_step(out: Console, step: pipeline.Step) -> None:
    report = step.report
    text, done = Text(), 0
    for finding in report.findings:
        claim = finding.claim
        text.append(report.text[done : claim.start])
        text.append(f"{claim.text} [{finding.verdict}]", terminal.STYLES[finding.verdict])
        done = claim.end
    text.append(report.text[done:])
    out.print(report.name, style="bold")
    out.print(Padding(text, (0, 0, 1, 2), expand=False), soft_wrap=False)
    if step.forwarded != report.text:
        terminal.print_findings(out, report, report.failures)
        out.print("the gate forwards", style="bold")
        out.print(Padding(step.forwarded, (0, 0, 1, 2), expand=False), soft_wrap=False)
