//! The background processes, and the list of what they and `mem_work` do.

mod launcher;
mod process;

use memory_core::Result;

use crate::jobs::{self, Duties, Runner};
use crate::pg::citus;
use crate::{access, endpoints, evolve, follow, forgetting, llm};

pub use launcher::register;

pub static DUTIES: Duties = Duties {
    handlers: &[
        (&jobs::EVOLVE, evolve::run_passes),
        (&jobs::EXPIRE, evolve::run_expiry),
        (&jobs::ERASE, forgetting::erase_old),
        (&jobs::TIDY, evolve::tidy),
        (&jobs::REINDEX, evolve::reindex),
        (&jobs::EMBED, llm::run_from_cursor::<llm::Embed>),
        (&jobs::EXTRACT, llm::run_from_cursor::<llm::Extract>),
        (&jobs::JUDGE, llm::run_each::<llm::Judge>),
        (&jobs::INFER, llm::run_from_cursor::<llm::Infer>),
        (&jobs::MERGE, llm::run_from_cursor::<llm::Merge>),
        (&jobs::ALIAS, llm::run_from_cursor::<llm::Alias>),
        (&jobs::SUMMARISE, llm::run_from_cursor::<llm::Summarise>),
    ],
    hooks: &[
        follow::catch_up,
        evolve::fold_uses,
        evolve::notice_changed_rules,
        endpoints::add_up_calls,
        notice_changed_roles,
    ],
};

/// A role can be renamed or dropped from another database.
fn notice_changed_roles(runner: &Runner) -> Result<bool> {
    if citus::is_loaded() {
        runner.transaction(access::roles::reconcile_if_distributed)?;
    }
    Ok(false)
}
