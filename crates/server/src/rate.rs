//! Counts each key's requests in fixed windows. Each server process counts for itself.

use std::collections::HashMap;
use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};

use axum::http::StatusCode;
use uuid::Uuid;

use crate::error::{Detail, Error, Result};
use crate::keys::Key;

const MINUTE: Duration = Duration::from_secs(60);

struct Window {
    ends: Instant,
    requests: u64,
}

pub struct RateLimiter {
    per_minute: u64,
    windows: Mutex<HashMap<Uuid, Window>>,
}

impl RateLimiter {
    /// `per_minute` is for keys that have no limit of their own.
    pub fn new(per_minute: u64) -> RateLimiter {
        RateLimiter { per_minute, windows: Mutex::default() }
    }

    pub fn admit(&self, key: &Key) -> Result<()> {
        let own = |limit| (limit, Duration::from_millis(key.rate_window_ms));
        let (limit, length) = key.rate_limit.map_or((self.per_minute, MINUTE), own);
        let now = Instant::now();
        let mut windows = self.windows.lock().unwrap_or_else(PoisonError::into_inner);
        if windows.len() == windows.capacity() {
            windows.retain(|_, window| window.ends > now);
        }
        let window = windows.entry(key.id).or_insert(Window { ends: now, requests: 0 });
        if window.ends <= now {
            *window = Window { ends: now + length, requests: 0 };
        }
        if window.requests >= limit {
            let hint = format!("This key may make {limit} requests in {length:?}.");
            return Err(Error::new(StatusCode::TOO_MANY_REQUESTS, "rate limit exceeded", hint)
                .with(Detail::RetryAfter(window.ends - now)));
        }
        window.requests += 1;
        Ok(())
    }
}
