! SPDX-License-Identifier: GPL-3.0-or-later
! Kernels of kernels.h, as a Fortran programmer writes them.

subroutine triad(n, first, last, a, b, c, index) bind(c)
    use iso_c_binding
    implicit none
    integer(c_long), value :: n, first, last
    integer(c_int) :: index(0:*)
    real(c_double) :: a(0:*), b(0:*), c(0:*)
    a(first:last - 1) = b(first:last - 1) + 0.5d0 * c(first:last - 1)
end subroutine

subroutine daxpy(n, first, last, a, b, c, index) bind(c)
    use iso_c_binding
    implicit none
    integer(c_long), value :: n, first, last
    integer(c_int) :: index(0:*)
    real(c_double) :: a(0:*), b(0:*), c(0:*)
    a(first:last - 1) = a(first:last - 1) + 0.5d0 * b(first:last - 1)
end subroutine

subroutine dot(n, first, last, a, b, c, index) bind(c)
    use iso_c_binding
    implicit none
    integer(c_long), value :: n, first, last
    integer(c_int) :: index(0:*)
    real(c_double) :: a(0:*), b(0:*), c(0:*)
    a(first) = dot_product(a(first:last - 1), b(first:last - 1)) / n
end subroutine

subroutine jacobi2d(n, first, last, a, b, c, index) bind(c)
    use iso_c_binding
    implicit none
    integer(c_long), value :: n, first, last
    integer(c_int) :: index(0:*)
    real(c_double) :: a(n, n), b(n, n), c(*)
    integer :: i, j
    do j = int(first) + 2, int(last) + 1
        do i = 2, int(n) - 1
            a(i, j) = 0.25d0 * (b(i - 1, j) + b(i + 1, j) + b(i, j - 1) + b(i, j + 1))
        end do
    end do
end subroutine

subroutine jacobi3d(n, first, last, a, b, c, index) bind(c)
    use iso_c_binding
    implicit none
    integer(c_long), value :: n, first, last
    integer(c_int) :: index(0:*)
    real(c_double) :: a(n, n, n), b(n, n, n), c(*)
    integer :: i, j, k
    do k = int(first) + 2, int(last) + 1
        do j = 2, int(n) - 1
            do i = 2, int(n) - 1
                a(i, j, k) = 0.16d0 * (b(i - 1, j, k) + b(i + 1, j, k) + b(i, j - 1, k) &
                                       + b(i, j + 1, k) + b(i, j, k - 1) + b(i, j, k + 1))
            end do
        end do
    end do
end subroutine
