"""Like the driver of the compiled kernels, for NumPy: numpy_kernels.py KERNEL SECONDS MEGABYTES."""
import sys
import time

import numpy

ORDER = 1500


def main(kernel: str, seconds: float, megabytes: int) -> None:
    length = megabytes * 10**6 // 16
    shape = (ORDER, ORDER) if kernel == "dgemm" else length
    a, b = numpy.ones(shape), numpy.ones(shape)
    c = numpy.empty(shape)
    step, flops, traffic = {
        "add_in_place": (lambda: numpy.add(a, b, out=a), length, 24 * length),
        "multiply": (lambda: numpy.multiply(a, b, out=c), length, 32 * length),
        "temporary": (lambda: a + b, length, 32 * length),
        "ddot": (lambda: a @ b, 2 * length, 16 * length),
        "dgemm": (lambda: numpy.matmul(a, b, out=c), 2 * ORDER**3, 0),
    }[kernel]
    count, end = 0, time.monotonic() + seconds
    while time.monotonic() < end:
        step()
        count += 1
    print(count * flops, count * traffic)


main(sys.argv[1], float(sys.argv[2]), int(sys.argv[3]))
