mod facts;
mod past;
mod properties;
mod ranking;
mod store;
mod words;
