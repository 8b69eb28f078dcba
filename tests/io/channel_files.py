"""Write channel data as other programs do, from their descriptions."""

import h5py
import numpy as np

from tests.io.lab_files import cells, structs
from tests.motion.plane_waves import CARRIER, SOUND, WAVELENGTH, analytic_echoes, elements

X_M, RATE, POINT = elements(32), 20e6, (1.05e-3, 8e-3)
T_S = np.arange(280) / RATE
ANGLES = np.radians([-6, 0, 6])
INTERVAL_S = 1e-4


def firing(angle, t_s=T_S):
    return 1000 * analytic_echoes([POINT], X_M, t_s, angle)


def plain(frames=9):
    angles = np.resize(ANGLES, frames)
    return {
        "channel_rf": np.dstack([firing(a, 2e-6 + T_S).real for a in angles]).astype(np.int16),
        "element_x_m": X_M,
        "sampling_frequency_hz": RATE,
        "transmit_angle_rad": angles,
        "first_sample_s": 2e-6,
        "frame_rate_hz": 1 / INTERVAL_S,
        "center_frequency_hz": CARRIER,
    }


def must():
    delays = (X_M - X_M[0]) * np.sin(0.1) / SOUND
    rf = firing(0.1, 1e-6 + T_S - delays.mean()).real
    param = {"fs": RATE, "pitch": 3e-4, "fc": CARRIER, "t0": 1e-6, "TXdelay": delays, "PRF": 1e4}
    return {"RF": np.dstack([rf] * 2), "param": param}


def uff(path, angles=ANGLES, frames=3, *, is_iq=False, mode="w"):
    """Recording starts `initial_time` after each wave's own `delay`."""
    delays, t_s = 3e-6 * np.sin(angles), 1e-6 + T_S
    data = np.array([[firing(a, t_s + d).T for a, d in zip(angles, delays, strict=True)]] * frames)
    with h5py.File(path, mode) as file:
        group = file.create_group("channel_data")
        group.attrs["class"] = "uff.channel_data"
        if is_iq:
            data *= np.exp(-2j * np.pi * CARRIER * t_s)
            group.update({"data/real": data.real, "data/imag": data.imag})
        else:
            group["data"] = data.real
        scalars = {"sampling_frequency": RATE, "initial_time": t_s[0], "sound_speed": SOUND}
        scalars |= {"modulation_frequency": is_iq * CARRIER, "pulse/center_frequency": CARRIER}
        for number, (angle, delay) in enumerate(zip(angles, delays, strict=True), 1):
            wave = f"sequence/sequence_{number:04}" if len(angles) > 1 else "sequence"
            scalars |= {f"{wave}/source/azimuth": angle, f"{wave}/source/distance": np.inf}
            scalars |= {f"{wave}/delay": delay}
        group.update({name: [[value]] for name, value in scalars.items()})
        group.update({"PRF": 1 / INTERVAL_S, "probe/geometry": np.outer(np.eye(7)[0], X_M)})
    return path


def vantage(mode="NS200BW", pushes=(-10.0, 12.0), per_push=9):
    """One frame to a push: three firings before it, then 500 µs, then the rest."""
    start, lens, peak, width = 5, 1.5, 1.8, np.ptp(X_M)
    connector = np.random.default_rng(0).permutation(len(X_M)) + 1
    is_iq = mode != "NS200BW"
    # IQ keeps the first two of every four samples.
    sampled = T_S.reshape(-1, 4)[:, :2].ravel() if is_iq else T_S
    buffer = np.zeros((per_push * len(sampled), len(X_M) + 4, len(pushes)), np.int16)
    receives, events = [], []
    for frame in range(len(pushes)):
        for number in range(per_push):
            angle, first = ANGLES[number % 3], number * len(sampled)
            lead_m = abs(width / 2 * np.sin(angle)) + (2 * lens + peak - 2 * start) * WAVELENGTH
            rf = firing(angle, sampled - lead_m / SOUND).real
            buffer[first : first + len(sampled), connector - 1, frame] = rf
            place = {"startSample": first + 1, "endSample": first + len(sampled)}
            rates = {"decimSampleRate": 20, "quadDecim": 1 + is_iq, "demodFrequency": 5}
            kind = {"bufnum": 2, "framenum": frame + 1, "startDepth": start, "sampleMode": mode}
            receives.append(place | rates | kind)
            events += [(4 + frame, 0, 2)] * (number == 3) + [(1 + number % 3, len(receives), 1)]
    plane = {"waveform": 1, "Apod": np.ones(len(X_M)), "Origin": [0, 0, 0], "Steer": [0, 0]}
    delays = [X_M * np.sin(angle) / WAVELENGTH for angle in ANGLES]
    transmits = [plane | {"Delay": each - each.min()} for each in delays]
    transmits += [plane | {"Origin": x, "Delay": np.hanning(len(X_M))} for x in pushes]
    probe = {"frequency": 5.0, "units": "mm", "type": 0.0, "Connector": connector * 1.0}
    probe |= {"ElementPos": np.outer(X_M * 1e3, np.eye(5)[0])}
    return {
        "RcvData": cells(np.zeros((8, 8), np.int16), buffer),
        "Trans": probe | {"lensCorrection": lens * WAVELENGTH * 1e3},
        "TX": structs(*transmits),
        "TW": structs({"peak": peak}, {"peak": 9}),
        "Receive": structs(*receives),
        "SeqControl": structs(*({"command": "timeToNextAcq", "argument": n} for n in (100, 500))),
        "Event": structs(*({"tx": tx, "rcv": rcv, "seqControl": c} for tx, rcv, c in events)),
    }
