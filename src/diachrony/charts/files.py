"""Charts as SVG, PDF or PNG, drawn without a browser or a network."""

from typing import Any

lazy import vl_convert

from diachrony.errors import DiachronyError

FORMATS = {"svg": "image/svg+xml", "pdf": "application/pdf", "png": "image/png"}


def render(specification: dict[str, Any], kind: str, pixels_an_inch: int = 300) -> bytes:
    if kind == "svg":
        return vl_convert.vegalite_to_svg(specification, allowed_base_urls=[]).encode()
    if kind == "pdf":
        return bytes(vl_convert.vegalite_to_pdf(specification, allowed_base_urls=[]))
    if kind == "png":
        return bytes(vl_convert.vegalite_to_png(specification, ppi=pixels_an_inch, allowed_base_urls=[]))
    raise DiachronyError(f"A figure cannot be saved as {kind!r}. Choose svg, pdf or png.")
