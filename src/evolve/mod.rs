//! Maintenance: the stages of a pass, what a write does for them at once, and the jobs that run them unasked.

mod aliases;
mod changes;
mod conflicts;
mod consolidate;
mod examine;
mod fade;
mod inferences;
mod pass;
mod ranking;
mod schedule;
mod summaries;

pub use changes::Changes;
pub use consolidate::are_compatible;
pub use fade::vitals;
pub use inferences::{Action, Review};
pub use pass::{evolved_at, maintain};
pub use schedule::{EVOLVE, EXPIRE, TIDY, fold_uses, reschedule};
