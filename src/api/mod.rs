//! The functions that SQL calls. Each reads its arguments, and leaves the work to `write` or `search`.

mod access;
mod api_keys;
mod check;
mod endpoints;
mod follow;
mod forgetting;
mod jobs;
mod matching;
mod prompts;
mod reading;
mod settings;
mod status;
mod transfer;
mod writing;
