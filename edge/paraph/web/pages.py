"""The headers, stylesheet and picture helper of every Flask app here."""

import base64

from flask import Blueprint, Flask, Response

HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data: blob:; connect-src 'self'; "
        "form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
    ),
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",  # with no-referrer, a browser gives a form's Origin as "null"
    "Cross-Origin-Resource-Policy": "same-origin",
}


def data_url(png: bytes) -> str:
    return f"data:image/png;base64,{base64.b64encode(png).decode()}"


def dress(app: Flask) -> None:
    """Adds the headers, the files behind `url_for("web.static", ...)` and the `data_url` filter."""
    app.register_blueprint(Blueprint("web", __name__, static_folder="static", static_url_path="/web"))
    app.add_template_filter(data_url)
    app.jinja_env.trim_blocks = app.jinja_env.lstrip_blocks = True

    @app.after_request
    def guarded(response: Response) -> Response:
        response.headers.extend(HEADERS)
        response.headers.setdefault("Cache-Control", "no-store")  # pages show signatures
        return response
