"""Appended to picamera2: the virtual pipeline has no raw stream, and its kernel may have no DMA heaps."""

import mmap
import os
import sys
import time

import libcamera
from picamera2.allocators.allocator import Allocator


class MemoryAllocator(Allocator):
    class Sync:
        def __init__(self, allocator, buffer, write):
            self.file = buffer.planes[0].fd

        def __enter__(self):
            return mmap.mmap(self.file, 0)

        def __exit__(self, *_):
            pass

    def __init__(self):
        self.sync, self.made = self.Sync, {}

    def allocate(self, configuration, use_case):
        for stream in configuration:
            area = stream.size.width * stream.size.height
            self.made[stream.stream] = [self.buffer(area) for _ in range(stream.buffer_count)]

    def buffer(self, area):
        file = os.memfd_create("frame")
        os.ftruncate(file, area * 3 // 2)
        planes = [libcamera.FrameBuffer.Plane() for _ in range(2)]
        for plane, place in zip(planes, [(0, area), (area, area // 2)], strict=True):
            plane.fd, (plane.offset, plane.length) = file, place
        return libcamera.FrameBuffer(planes)

    def buffers(self, stream):
        return self.made[stream]


def paced(camera, display, process=sys.modules["picamera2.picamera2"].Picamera2.process_requests):
    """The pipeline would make frames as fast as the processor allows."""
    time.sleep(1 / 15)
    process(camera, display)


sys.modules["picamera2.picamera2"].Picamera2.process_requests = paced
sys.modules["picamera2.picamera2"].DmaAllocator = MemoryAllocator
sys.modules["picamera2.picamera2"].Picamera2._get_raw_modes = lambda _: [{"format": "NV12", "size": (2304, 1296)}]
# The virtual pipeline of libcamera 0.4 leaves a frame's status unset, and picamera2 drops all but successes.
libcamera.FrameMetadata.status = libcamera.FrameMetadata.Status.Success
