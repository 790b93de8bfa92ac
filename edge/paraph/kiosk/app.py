"""The Flask app."""

from datetime import datetime

from flask import Flask

from paraph.kiosk import api, counter_page, enrol_page, failures, review_pages, signing_in, status_page
from paraph.kiosk.guards import Outside, guard
from paraph.kiosk.service import Service
from paraph.web.pages import dress


def _local_time(stamp: str) -> str:
    return f"{datetime.fromisoformat(stamp).astimezone():%-d %b %H:%M}"


def create_app(service: Service, outside: Outside | None = None) -> Flask:
    app, settings = Flask(__name__), service.box.settings.service
    app.extensions["paraph"] = service
    app.config.update(MAX_CONTENT_LENGTH=settings.most_megabytes << 20, MAX_FORM_PARTS=64)
    dress(app)
    app.before_request(guard(settings.most_per_second, outside))
    app.register_error_handler(Exception, failures.reply)
    app.add_template_filter(failures.for_a_clerk)
    app.add_template_filter(_local_time, "local_time")
    for area in (signing_in, counter_page, review_pages, enrol_page, status_page, api):
        app.register_blueprint(area.routes)
    return app
