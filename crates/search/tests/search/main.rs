mod facts;
mod properties;
mod ranking;
mod store;
mod words;
