//! The extension's SQL surface as Rust functions, in terms that neither API generation nor MCP owns.

pub mod containers;
pub mod documents;
pub mod memories;
pub mod metadata;
pub mod search;

use serde::Deserialize;
use serde_json::Value;
use uuid::Uuid;

pub type Time = chrono::DateTime<chrono::Utc>;

/// A document or a memory: ids mean something only inside a container.
#[derive(Clone, Deserialize, PartialEq)]
pub struct Address {
    pub container: String,
    pub id: Uuid,
}

impl Address {
    pub fn new(container: &str, id: Uuid) -> Address {
        Address { container: container.to_owned(), id }
    }
}

/// 32 hexadecimal digits of the SHA-256.
pub fn fingerprint(bytes: &[u8]) -> String {
    ring::digest::digest(&ring::digest::SHA256, bytes).as_ref()[..16].iter().map(|byte| format!("{byte:02x}")).collect()
}

/// The two arrays that a query unnests.
fn columns(addresses: &[Address]) -> (Vec<&str>, Vec<Uuid>) {
    addresses.iter().map(|address| (address.container.as_str(), address.id)).unzip()
}

#[derive(Clone, Copy)]
pub struct Window {
    /// From 1.
    pub page: i64,
    pub limit: i64,
}

impl Window {
    pub const ALL: Window = Window { page: 1, limit: i64::MAX };

    pub fn offset(self) -> i64 {
        (self.page - 1) * self.limit
    }
}

pub struct Listing {
    pub containers: Vec<String>,
    pub filter: Option<Value>,
    /// `createdAt`, `updatedAt` or `position`.
    pub sort: &'static str,
    pub ascending: bool,
    pub window: Window,
}

#[derive(Deserialize)]
pub struct Page<T> {
    pub total: i64,
    pub rows: Vec<T>,
}
