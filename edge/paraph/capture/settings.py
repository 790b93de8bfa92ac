"""The [capture] section of the settings file."""

from dataclasses import dataclass

from paraph.setting import setting

SOURCES = ("none", "picamera", "usb", "scanner", "folder")


@dataclass(frozen=True)
class CaptureSettings:
    source: str = setting("none", "What takes the pictures.", choices=SOURCES)
    device: str = setting(
        "",
        "Which one. picamera: its number, by default 0. usb: its path, by default /dev/video0. "
        "scanner: its name as `scanimage -L` gives it. folder: the folder that scans arrive in.",
    )
    timeout: float = setting(
        0.0, "Seconds to wait for a picture. 0 means 5 for a camera and 60 for a scan.", within=(0, 600)
    )
    width: int = setting(2304, "Pixels across a camera's picture; it gives the nearest it can.", within=(320, 4608))
    height: int = setting(1296, "Pixels down a camera's picture.", within=(240, 3496))
    distance_cm: float = setting(25.0, "From a Pi camera's lens to the paper, which fixes the focus.", within=(5, 200))
    exposure_ms: float = setting(
        0.0, "A camera's exposure time. With 0, the camera measures the light.", within=(0, 500)
    )
    scanner_options: str = setting("--mode Gray --resolution 300", "Options for scanimage.")
