//! Hints to the processor and the kernel about large buffers that are visited in no order.
#![allow(
    unsafe_code,
    reason = "std has neither hint; docs/performance.md has their gains"
)]

pub(super) const HUGE_PAGE: usize = 2 << 20;

/// Asks for the cache line at `at`, which may be past the end.
#[inline(always)]
pub(crate) fn prefetch<T>(items: &[T], at: usize) {
    let address = items.as_ptr().wrapping_add(at);
    #[cfg(target_arch = "x86_64")]
    // SAFETY: a prefetch reads nothing and cannot fault, and every x86-64 has SSE.
    unsafe {
        use std::arch::x86_64::{_MM_HINT_T0, _mm_prefetch};
        _mm_prefetch::<_MM_HINT_T0>(address.cast());
    }
    #[cfg(not(target_arch = "x86_64"))]
    let _ = address;
}

/// An empty vector whose room, but for its start, asks for huge pages. They save page faults
/// and address translation; a small job never touches one.
pub(crate) fn with_huge_pages<T>(capacity: usize) -> Vec<T> {
    let vector = Vec::<T>::with_capacity(capacity);
    #[cfg(target_os = "linux")]
    {
        let base = vector.as_ptr() as usize;
        let start = (base + HUGE_PAGE / 8).next_multiple_of(HUGE_PAGE);
        let end = (base + capacity * size_of::<T>()) / HUGE_PAGE * HUGE_PAGE;
        if start < end {
            // SAFETY: the range is inside the vector's allocation, and this advice changes no
            // contents. A kernel without huge pages refuses, which is fine.
            unsafe { libc::madvise(start as _, end - start, libc::MADV_HUGEPAGE) };
        }
    }
    vector
}
