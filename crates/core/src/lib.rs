//! Documents, version chains, filters and settings, with no knowledge of PostgreSQL.

pub mod chain;
pub mod document;
mod error;
pub mod filter;
pub mod graphmem;
mod json;
pub mod limits;
mod names;
pub mod pattern;
mod settings;
pub mod visibility;

pub use error::{Code, Error, Result};
pub use json::{Json, time_from_json};
pub use names::{Access, AutoEvolve, ForgetCause, Importance, Kind, Mode, OnConflict, Origin, Role, Task};
pub use settings::{BUILT_IN, Settings};

pub type Time = chrono::DateTime<chrono::Utc>;
