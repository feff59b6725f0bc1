"""The checks of a model's assumptions, with those that need attention first."""

from betahat.document import Block, Document, Items, Paragraph, Strong
from betahat.inference.diagnosis import Diagnosis, Finding
from betahat.language import Language


def lay_out(result: Diagnosis, language: Language) -> Document:
    urgent = [finding for finding in result.findings if finding.status == "attention"]
    others = [finding for finding in result.findings if finding.status != "attention"]
    blocks: list[Block] = [Paragraph(language("diagnosis.all_clear"))]
    if urgent:
        blocks = [Paragraph(language("diagnosis.some", count=len(urgent))), _listed(urgent, language)]
    if urgent and others:
        blocks.append(Paragraph(language("diagnosis.others")))
    if others:
        blocks.append(_listed(others, language))
    return Document(language("diagnosis.title"), language, blocks)


def _listed(findings: list[Finding], language: Language) -> Items:
    return Items([[Strong(language(f"diagnosis.{f.check}") + "."), " ", f.text(language)] for f in findings])
