"""The stand-ins settle at once."""

from paraph.capture.drivers import base

base.SETTLING_SECONDS = 0.01
