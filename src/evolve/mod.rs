//! Maintenance: the stages of a pass, and the jobs that run them unasked.

mod aliases;

mod conflicts;
mod consolidate;
mod examine;
mod fade;
mod inferences;
mod pass;
mod ranking;
mod reindex;
mod schedule;
mod summaries;

pub use consolidate::are_compatible;
pub use consolidate::consolidate;
pub use inferences::{Action, Review};
pub use inferences::{infer, review};
pub use pass::{maintain, pass, write, write_in_job};
pub use reindex::{notice_changed_rules, reindex};
pub use schedule::{fold_uses, reschedule, run_expiry, run_passes, tidy};
