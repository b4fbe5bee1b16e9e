//! Reading the server's lists, of which the empty one is a null pointer.

use std::slice;

use pgrx::pg_sys::{self, Oid};

unsafe fn cells<'a>(list: *mut pg_sys::List) -> &'a [pg_sys::ListCell] {
    // SAFETY: a list has `length` cells.
    unsafe { list.as_ref().map_or(&[], |list| slice::from_raw_parts(list.elements, list.length as usize)) }
}

/// # Safety
/// `list` must be a list of pointers.
pub(super) unsafe fn pointers<T>(list: *mut pg_sys::List) -> Vec<*mut T> {
    // SAFETY: the caller's promise.
    unsafe { cells(list).iter().map(|cell| cell.ptr_value.cast()).collect() }
}

/// # Safety
/// `list` must be a list of oids.
pub(super) unsafe fn oids(list: *mut pg_sys::List) -> Vec<Oid> {
    // SAFETY: the caller's promise.
    unsafe { cells(list).iter().map(|cell| cell.oid_value).collect() }
}
