"""Stands for pykms, which picamera2 imports for a preview on the screen."""


class _Anything:
    def __getattr__(self, name):
        return name


PixelFormats = _Anything()
