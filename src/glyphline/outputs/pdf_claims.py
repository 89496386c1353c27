"""Taking back what a PDF says of itself, where writing it anew makes that untrue. Each returns its notes."""

import pikepdf
from pikepdf import Dictionary, Name

_PDF_A, _PDF_UA = "{http://www.aiim.org/pdfa/ns/id/}", "{http://www.aiim.org/pdfua/ns/id/}"
_DECLARED = "{http://pdfa.org/declarations/}"
# By the start of the XMP properties that make the claim.
_STANDARDS = {
    _PDF_A: "PDF/A",
    _PDF_UA: "PDF/UA",
    "{http://www.npes.org/pdfx/ns/id/}": "PDF/X",
    "{http://ns.adobe.com/pdfx/1.3/}GTS_PDFX": "PDF/X",
    "{http://www.npes.org/pdfvt/ns/id/}": "PDF/VT",
    "{http://www.aiim.org/pdfe/ns/id/}": "PDF/E",
    _DECLARED: "its PDF Declarations",
}
_INFO_CLAIMS = {
    "/GTS_PDFXVersion": "PDF/X",
    "/GTS_PDFXConformance": "PDF/X",
    "/GTS_PDFVTVersion": "PDF/VT",
    "/ISO_PDFEVersion": "PDF/E",
}


def remove_usage_rights(pdf: pikepdf.Pdf) -> list[str]:
    """They are a signature over the file's bytes."""
    permissions = pdf.Root.get("/Perms")
    keys = (
        [key for key in ("/UR", "/UR3") if key in permissions] if isinstance(permissions, Dictionary) else []
    )
    for key in keys:
        del pdf.Root.Perms[key]
    if keys and not pdf.Root.Perms.keys():
        del pdf.Root.Perms
    return [
        "its usage rights for Adobe Reader are removed, as their signature covers only the original"
    ] * bool(keys)


def remove_all_claims(pdf: pikepdf.Pdf) -> list[str]:
    """For a PDF that is about to be joined to others, without its tags, output intents and attachments."""
    standards = _remove_from_xmp(pdf, tuple(_STANDARDS))
    if isinstance(info := pdf.trailer.get("/Info"), Dictionary):
        for key in _INFO_CLAIMS.keys() & info.keys():
            standards.add(_INFO_CLAIMS[key])
            del info[key]
    if not standards:
        return []
    return [
        f"the joined PDF does not claim to conform to {' or '.join(sorted(standards))}, as this one did;"
        " to keep that, write it to a PDF of its own"
    ]


def remove_accessibility_claims(pdf: pikepdf.Pdf) -> list[str]:
    """For a PDF whose tags have lost their text. Level B of PDF/A asks for no tags."""
    cause = "as the tagged text was replaced"
    standards = _remove_from_xmp(pdf, (_PDF_UA, _DECLARED))
    notes = [f"it no longer claims to conform to {standard}, {cause}" for standard in sorted(standards)]
    if Name.Metadata in pdf.Root and pdf.open_metadata().get(_PDF_A + "conformance") == "A":
        with pdf.open_metadata(set_pikepdf_as_editor=False, update_docinfo=False) as xmp:
            xmp[_PDF_A + "conformance"] = "B"
        notes.append(f"it now claims level B of PDF/A and not level A, {cause}")
    return notes


def _remove_from_xmp(pdf: pikepdf.Pdf, starts: tuple[str, ...]) -> set[str]:
    """The standards that were claimed. XMP without such a claim stays as it is."""
    if not isinstance(pdf.Root.get("/Metadata"), pikepdf.Stream):
        return set()
    claims = [(key, start) for key in pdf.open_metadata() for start in starts if key.startswith(start)]
    if claims:
        with pdf.open_metadata(set_pikepdf_as_editor=False, update_docinfo=False) as xmp:
            for key, _ in claims:
                del xmp[key]
    return {_STANDARDS[start] for _, start in claims}
