//! The functions that SQL calls. Each reads its arguments, and leaves the work to `write` or `search`.

mod access;
mod api_keys;
mod check;
mod cluster;
mod endpoints;
mod evolution;
mod follow;
mod forgetting;
mod graph;
mod jobs;
mod matching;
mod prompts;
mod reading;
mod settings;
mod status;
mod transfer;
mod writing;
