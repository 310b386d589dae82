//! Nearest neighbours: one search, shared by k-NN, SMOTE and the profile of a stream.

mod knn;
mod search;
mod window;

pub(crate) use knn::entry;
pub(crate) use search::Search;
pub(crate) use window::Window;
