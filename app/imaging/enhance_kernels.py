"""The enhancement's inner loops. Numba compiles each on its first call and keeps it on disk.

Arrays are C-contiguous and writable, so each loop is compiled once. None holds the GIL.
"""

import numpy as np
from numba import njit

_exact = njit(cache=True, nogil=True, error_model="numpy")
_fast = njit(cache=True, nogil=True, error_model="numpy", fastmath=True)
_HAAR = np.float32(0.5**0.5)
_ZERO, _HALF, _ONE, _TOP = np.float32(0), np.float32(0.5), np.float32(1), np.float32(255)


@_exact
def _level(value: float) -> np.uint8:
    return np.uint8(np.int32(np.rint(min(max(value, _ZERO), _TOP))))


@_exact
def _haar(first: float, second: float) -> tuple[float, float]:
    # Its own inverse. Many results lie halfway between two levels, and the contrast stage
    # magnifies how they round, so these are PyWavelets' float32 steps in PyWavelets' order.
    first, second = np.float32(first) * _HAAR, np.float32(second) * _HAAR
    return first + second, first - second


@_exact
def haar_low_band(plane: np.ndarray, halved: np.ndarray) -> None:
    for y in range(halved.shape[0]):
        upper, lower, out = plane[2 * y], plane[2 * y + 1], halved[y]
        for x in range(len(out)):
            left = _haar(upper[2 * x], lower[2 * x])[0]
            right = _haar(upper[2 * x + 1], lower[2 * x + 1])[0]
            out[x] = _level(_haar(left, right)[0] * _HALF)


@_exact
def haar_boost(plane: np.ndarray, strength: np.ndarray, gain: np.float32, out: np.ndarray) -> None:
    """Transform, scale the three detail bands and transform back, a 2×2 block at a time."""
    for y in range(strength.shape[0]):
        upper, lower, edges = plane[2 * y], plane[2 * y + 1], strength[y]
        new_upper, new_lower = out[2 * y], out[2 * y + 1]
        for x in range(len(edges)):
            left_low, left_high = _haar(upper[2 * x], lower[2 * x])
            right_low, right_high = _haar(upper[2 * x + 1], lower[2 * x + 1])
            low, across = _haar(left_low, right_low)
            down, diagonal = _haar(left_high, right_high)
            factor = _ONE + gain * (_ONE - edges[x])
            left_low, right_low = _haar(low, across * factor)
            left_high, right_high = _haar(down * factor, diagonal * factor)
            top_left, bottom_left = _haar(left_low, left_high)
            top_right, bottom_right = _haar(right_low, right_high)
            new_upper[2 * x], new_upper[2 * x + 1] = _level(top_left), _level(top_right)
            new_lower[2 * x], new_lower[2 * x + 1] = _level(bottom_left), _level(bottom_right)


@_fast
def look_up(
    values: np.ndarray, table: np.ndarray, cells: np.ndarray, shares: np.ndarray, out: np.ndarray
) -> None:
    """Trilinear mapping of flat RGB values. Blue is already interpolated in the flat `table`.

    For each red and green cell and each blue level, the table holds three channels of four
    coefficients: the corner, the slope along green, the slope along red and their cross term.
    """
    for pixel in range(len(values) // 3):
        red, green, blue = values[3 * pixel], values[3 * pixel + 1], values[3 * pixel + 2]
        r, g = shares[red], shares[green]
        entry = np.uint64(((cells[red] * 16 + cells[green]) * 256 + blue) * 12)
        for channel in range(3):
            at = entry + np.uint64(4 * channel)
            near = table[at] + g * table[at + np.uint64(1)]
            slope = table[at + np.uint64(2)] + g * table[at + np.uint64(3)]
            out[3 * pixel + channel] = np.int32(near + r * slope + _HALF)


@_fast
def colour_sums(rows: np.ndarray) -> np.ndarray:
    """Sums of R, G, B, then of RR, GG, BB, RG, RB, GB, over rows of flat RGB values."""
    sums = np.zeros(9, np.int64)
    for row in rows:
        r1 = g1 = b1 = rr = gg = bb = rg = rb = gb = 0
        for x in range(len(row) // 3):
            r, g, b = np.int32(row[3 * x]), np.int32(row[3 * x + 1]), np.int32(row[3 * x + 2])
            r1, g1, b1 = r1 + r, g1 + g, b1 + b
            rr, gg, bb = rr + r * r, gg + g * g, bb + b * b
            rg, rb, gb = rg + r * g, rb + r * b, gb + g * b
        for index, total in enumerate((r1, g1, b1, rr, gg, bb, rg, rb, gb)):
            sums[index] += total
    return sums


@_fast
def desaturate(values: np.ndarray, share: np.float32, out: np.ndarray) -> None:
    """At fixed hue and value, saturation scales each channel's distance from the brightest."""
    for x in range(len(values) // 3):
        r, g, b = values[3 * x], values[3 * x + 1], values[3 * x + 2]
        top = np.float32(max(r, g, b))
        out[3 * x] = _level(top - (top - np.float32(r)) * share)
        out[3 * x + 1] = _level(top - (top - np.float32(g)) * share)
        out[3 * x + 2] = _level(top - (top - np.float32(b)) * share)


@_fast
def _weigh(source: np.ndarray, starts: np.ndarray, weights: np.ndarray, out: np.ndarray) -> None:
    """One line of a symmetric blur, whose taps are the runs of `source` that begin at `starts`.

    `weights` goes from the centre outward, padded so that four pairs of taps share each pass.
    """
    centre = len(weights) - 1
    middle = source[starts[centre] :]
    for x in range(len(out)):
        out[x] = middle[x] * weights[0]
    for k in range(1, len(weights), 4):
        a0, a1 = source[starts[centre - k] :], source[starts[centre + k] :]
        b0, b1 = source[starts[centre - k - 1] :], source[starts[centre + k + 1] :]
        c0, c1 = source[starts[centre - k - 2] :], source[starts[centre + k + 2] :]
        d0, d1 = source[starts[centre - k - 3] :], source[starts[centre + k + 3] :]
        a, b, c, d = weights[k], weights[k + 1], weights[k + 2], weights[k + 3]
        for x in range(len(out)):
            inner = a * (a0[x] + a1[x]) + b * (b0[x] + b1[x])
            out[x] += inner + c * (c0[x] + c1[x]) + d * (d0[x] + d1[x])


@_fast
def stretch(
    padded: np.ndarray,
    weights: np.ndarray,
    spread: np.ndarray,
    bounds: tuple[np.float32, np.float32],
    gain_map: bool,
    out: np.ndarray,
) -> None:
    """Local contrast of one tile of flat RGB rows, which is padded by the blur's radius.

    The lines blurred so far lie in a ring small enough for the processor's cache.
    """
    radius = len(weights) - 1
    taps, width = 2 * radius + 1, out.shape[1]
    low, high = bounds
    line, squares = np.empty(padded.shape[1], np.float32), np.empty(padded.shape[1], np.float32)
    pitch = 2 * width
    ring, blurred = np.empty(taps * pitch, np.float32), np.empty(pitch, np.float32)
    across, down = np.empty(taps, np.int64), np.empty(taps, np.int64)
    for k in range(taps):
        across[k] = 3 * k
    for y in range(padded.shape[0]):
        values = padded[y]
        for x in range(len(line)):
            line[x] = np.float32(values[x])
            squares[x] = line[x] * line[x]
        slot = y % taps * pitch
        _weigh(line, across, weights, ring[slot : slot + width])
        _weigh(squares, across, weights, ring[slot + width : slot + pitch])
        if y < taps - 1:
            continue
        for k in range(taps):
            down[k] = (y + 1 + k) % taps * pitch
        _weigh(ring, down, weights, blurred)
        centre, mean_square = padded[y - radius, 3 * radius :], blurred[width:]
        result = out[y - taps + 1]
        for x in range(width):
            mean = blurred[x]
            variance = max(mean_square[x] - mean * mean, _ZERO) + np.float32(1e-8)
            gain = min(max(spread[x] / np.sqrt(variance), low), high)
            stretched = mean + (np.float32(centre[x]) - mean) * gain
            result[x] = _level(gain * _TOP / high if gain_map else stretched)
