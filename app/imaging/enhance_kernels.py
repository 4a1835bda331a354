"""The enhancement's inner loops. Numba compiles each on its first call and keeps it on disk.

Arrays are C-contiguous and writable, so each loop is compiled once. None holds the GIL.
"""

from functools import reduce
from typing import Any

import numpy as np
from llvmlite import ir
from numba import njit, types
from numba.core.cgutils import unpack_tuple
from numba.extending import intrinsic

_exact = njit(cache=True, nogil=True, error_model="numpy")
_fast = njit(cache=True, nogil=True, error_model="numpy", fastmath=True)
PAIRS_A_PASS = 3
"""How many pairs of taps the blurs add at once; their radius is a multiple of it."""
_HAAR = np.float32(0.5**0.5)
_ZERO, _HALF, _ONE, _TOP = np.float32(0), np.float32(0.5), np.float32(1), np.float32(255)


@_exact
def _level(value: Any) -> np.uint8:
    return np.uint8(min(max(np.int32(np.rint(value)), np.int32(0)), np.int32(255)))


@_exact
def _haar(first: Any, second: Any) -> tuple[np.float32, np.float32]:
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


@intrinsic
def _blend(_typing: Any, out: Any, at: Any, lut: Any, nodes: Any, weights: Any) -> Any:
    """`out[at : at + 4] = sum(lut[node : node + 4] * weight ...)`, the four lanes at once.

    Numba vectorises only along loops, and one colour at a time takes three times as long.
    """
    lanes = ir.VectorType(ir.FloatType(), 4)

    def generate(context: Any, builder: Any, _signature: Any, arguments: Any) -> None:
        def address(kind: Any, array: Any, index: Any) -> Any:
            data = context.make_array(kind)(context, builder, array).data
            return builder.bitcast(builder.gep(data, [index]), lanes.as_pointer())

        terms = []
        for node, weight in zip(*(unpack_tuple(builder, t) for t in arguments[3:]), strict=True):
            spread = lanes(None)
            for lane in range(4):
                spread = builder.insert_element(spread, weight, ir.IntType(32)(lane))
            colour = builder.load(address(lut, arguments[2], node), align=4, typ=lanes)
            terms.append(builder.fmul(spread, colour))
        builder.store(reduce(builder.fadd, terms), address(out, *arguments[:2]), align=4)

    return types.void(out, at, lut, nodes, weights), generate


@_exact
def look_up(
    rows: np.ndarray, lut: np.ndarray, cells: np.ndarray, shares: np.ndarray, out: np.ndarray
) -> None:
    """Trilinear mapping of flat RGB rows through a flat 17×17×17×4 table."""
    line = np.empty(rows.shape[1] + 1, np.float32)
    for y in range(len(rows)):
        values, result = rows[y], out[y]
        for x in range(len(values) // 3):
            r, g, b = values[3 * x], values[3 * x + 1], values[3 * x + 2]
            p, q = shares[r, 0] * shares[g, 0], shares[r, 0] * shares[g, 1]
            s, t = shares[r, 1] * shares[g, 0], shares[r, 1] * shares[g, 1]
            u, v = shares[b, 0], shares[b, 1]
            weights = p * u, p * v, q * u, q * v, s * u, s * v, t * u, t * v
            n = ((cells[r] * 17 + cells[g]) * 17 + cells[b]) * 4
            m = n + 17 * 17 * 4
            corners = n, n + 4, n + 68, n + 72, m, m + 4, m + 68, m + 72
            _blend(line, 3 * x, lut, corners, weights)  # type: ignore[call-arg]
        for x in range(len(result)):
            result[x] = _level(line[x] * _TOP)


@_fast
def colour_sums(values: np.ndarray) -> np.ndarray:
    """Sums of R, G, B, then of RR, GG, BB, RG, RB, GB, over flat RGB values."""
    sums = np.zeros(9, np.int64)
    step = 3 << 15  # as many products as a 32-bit sum holds; those are added twice as fast
    for start in range(0, len(values), step):
        run = values[start : start + step]
        r1 = g1 = b1 = rr = gg = bb = rg = rb = gb = np.int32(0)
        for x in range(len(run) // 3):
            r, g, b = np.int32(run[3 * x]), np.int32(run[3 * x + 1]), np.int32(run[3 * x + 2])
            r1, g1, b1 = np.int32(r1 + r), np.int32(g1 + g), np.int32(b1 + b)
            rr, gg, bb = np.int32(rr + r * r), np.int32(gg + g * g), np.int32(bb + b * b)
            rg, rb, gb = np.int32(rg + r * g), np.int32(rb + r * b), np.int32(gb + g * b)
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
def _blur_down(
    rows: np.ndarray, y: int, weights: np.ndarray, means: np.ndarray, squares: np.ndarray
) -> None:
    """Weighted means of the values above and below row `y`, and of their squares."""
    centre, middle = rows[y], weights[0]
    for x in range(len(means)):
        value = np.float32(centre[x])
        means[x], squares[x] = middle * value, middle * value * value
    for k in range(1, len(weights), PAIRS_A_PASS):
        a, b, c = weights[k], weights[k + 1], weights[k + 2]
        above_a, above_b, above_c = rows[y - k], rows[y - k - 1], rows[y - k - 2]
        below_a, below_b, below_c = rows[y + k], rows[y + k + 1], rows[y + k + 2]
        for x in range(len(means)):
            a0, b0, c0 = np.float32(above_a[x]), np.float32(above_b[x]), np.float32(above_c[x])
            a1, b1, c1 = np.float32(below_a[x]), np.float32(below_b[x]), np.float32(below_c[x])
            means[x] += a * (a0 + a1) + b * (b0 + b1) + c * (c0 + c1)
            squares[x] += (
                a * (a0 * a0 + a1 * a1) + b * (b0 * b0 + b1 * b1) + c * (c0 * c0 + c1 * c1)
            )


@_fast
def _blur_across(line: np.ndarray, weights: np.ndarray, out: np.ndarray) -> None:
    margin = 3 * (len(weights) - 1)
    centre, middle = line[margin:], weights[0]
    for x in range(len(out)):
        out[x] = middle * centre[x]
    for k in range(1, len(weights), PAIRS_A_PASS):
        a, b, c = weights[k], weights[k + 1], weights[k + 2]
        left, right = line[margin - 3 * k - 6 :], line[margin + 3 * k :]
        for x in range(len(out)):
            near = a * (left[x + 6] + right[x]) + b * (left[x + 3] + right[x + 3])
            out[x] += near + c * (left[x] + right[x + 6])


@_fast
def stretch(
    padded: np.ndarray,
    weights: np.ndarray,
    spread: np.ndarray,
    bounds: tuple[np.float32, np.float32],
    gain_map: bool,
    out: np.ndarray,
) -> None:
    """Local contrast of flat RGB rows that are padded all round by the blur's radius.

    `weights` go from the centre outward. A row is finished while its sums are still in the cache.
    """
    radius, (low, high) = len(weights) - 1, bounds
    down = np.empty((2, padded.shape[1]), np.float32)
    means, squares = np.empty(out.shape[1], np.float32), np.empty(out.shape[1], np.float32)
    for y in range(len(out)):
        _blur_down(padded, y + radius, weights, down[0], down[1])
        _blur_across(down[0], weights, means)
        _blur_across(down[1], weights, squares)
        centre, result = padded[y + radius, 3 * radius :], out[y]
        for x in range(len(result)):
            variance = max(squares[x] - means[x] * means[x], _ZERO) + np.float32(1e-8)
            gain = min(max(spread[x] / np.sqrt(variance), low), high)
            stretched = means[x] + (np.float32(centre[x]) - means[x]) * gain
            result[x] = _level(gain * _TOP / high if gain_map else stretched)
