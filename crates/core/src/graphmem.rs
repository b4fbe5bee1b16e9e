//! How GraphMem's owners of an edge map to containers.

/// Its `user_id` and `memory_id` where none is given.
pub const DEFAULT_ID: &str = "default";

/// The `user_id`, then a colon and the `memory_id` unless that is the default.
pub fn container(user_id: &str, memory_id: Option<&str>) -> String {
    memory_id.filter(|id| *id != DEFAULT_ID).map_or_else(|| user_id.to_owned(), |id| format!("{user_id}:{id}"))
}
