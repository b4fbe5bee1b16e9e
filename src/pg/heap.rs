//! Giving memory back after a large call.

use std::sync::Once;
use std::time::{Duration, Instant};

/// A call that is over sooner has not touched much memory.
const LONG_CALL: Duration = Duration::from_millis(3);

/// glibc keeps up to 64 MB that was freed, so one large call would leave a connection large for life. When this is
/// dropped, a surplus goes back to the system.
pub(super) struct Tidy(Instant);

impl Tidy {
    pub fn afterwards() -> Tidy {
        static FIRST_CALL: Once = Once::new();
        // Until it has seen a block this large freed, glibc shrinks the heap after each search and grows it in the next.
        FIRST_CALL.call_once(|| drop(std::hint::black_box(Vec::<u8>::with_capacity(1 << 20))));
        Tidy(Instant::now())
    }
}

impl Drop for Tidy {
    fn drop(&mut self) {
        if self.0.elapsed() > LONG_CALL {
            release_surplus();
        }
    }
}

#[cfg(all(target_os = "linux", target_env = "gnu"))]
fn release_surplus() {
    /// Keeping this much saves the next call its page faults.
    const KEPT_BYTES: usize = 6 << 20;
    // SAFETY: neither function touches memory that is in use.
    unsafe {
        if libc::mallinfo().fordblks as u32 as usize > KEPT_BYTES {
            libc::malloc_trim(KEPT_BYTES / 2);
        }
    }
}

#[cfg(not(all(target_os = "linux", target_env = "gnu")))]
fn release_surplus() {}
