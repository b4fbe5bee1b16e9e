//! Writers wait for their container here rather than in the database, where each would hold a connection of the pool.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, Weak};

use tokio::sync::{OwnedMutexGuard, Semaphore, SemaphorePermit};

type Line = tokio::sync::Mutex<()>;

pub struct Turns {
    lines: Mutex<HashMap<String, Weak<Line>>>,
    /// Some connections are always left for reads, even while many containers are locked from elsewhere.
    writers: Semaphore,
}

/// The right to write to one container, until it is dropped.
pub struct Turn<'a> {
    _first_in_line: OwnedMutexGuard<()>,
    _writer: Option<SemaphorePermit<'a>>,
}

impl Turns {
    pub fn new(pool_size: usize) -> Turns {
        Turns { lines: Mutex::default(), writers: Semaphore::new((pool_size * 3 / 4).max(1)) }
    }

    pub async fn wait(&self, container: &str) -> Turn<'_> {
        let first_in_line = self.line(container).lock_owned().await;
        Turn { _first_in_line: first_in_line, _writer: self.writers.acquire().await.ok() }
    }

    fn line(&self, container: &str) -> Arc<Line> {
        let mut lines = self.lines.lock().expect("no thread panics with it");
        lines.get(container).and_then(Weak::upgrade).unwrap_or_else(|| {
            lines.retain(|_, line| line.strong_count() > 0);
            let line = Arc::default();
            lines.insert(container.to_owned(), Arc::downgrade(&line));
            line
        })
    }
}
