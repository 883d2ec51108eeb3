"""The GPU back ends that have a real device."""

import os
import subprocess
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from unittest import mock

import sluice


@dataclass(frozen=True)
class Device:
    backend: str
    latency_ms: float
    default_limits: bool = False

    @property
    def name(self) -> str:
        return f"{self.backend}, default limits" if self.default_limits else self.backend

    def connect(self, memory_limit: int | None = None) -> sluice.Connection:
        limits = "default" if self.default_limits else "adapter"
        with mock.patch.dict(os.environ, SLUICE_WEBGPU_LIMITS=limits):
            db = sluice.connect(self.backend, memory_limit=memory_limit)
            db.sql("select 1")  # Opens the device.
        return db


def find_devices(latency_program: Path) -> list[Device]:
    """WebGPU comes twice: with all that its adapter offers, and with what every adapter must."""
    output = subprocess.run([latency_program], stdout=subprocess.PIPE, text=True, check=True)
    devices = []
    for line in output.stdout.splitlines():
        backend, latency, description = line.split(maxsplit=2)
        print(f"{backend}: {description}; a launch and a read take {float(latency):.3f} ms")
        devices.append(Device(backend, float(latency)))
        if backend == "webgpu":
            devices.append(Device(backend, float(latency), default_limits=True))
    return devices


@cache
def is_available(backend: str) -> bool:
    try:
        sluice.connect(backend).sql("select 1")
    except sluice.BackendError as error:
        print(f"{backend} is skipped: {error}")
        return False
    return True
