//! The names behind the numbers in a row.

use indexmap::IndexSet;
use serde::{Deserialize, Serialize};

use super::Width;
use crate::{Result, bail, limits};

/// What a feature holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Kind {
    /// Numbers.
    Numeric,
    /// Categories.
    Nominal,
}

/// Names numbered by first appearance. They are bytes, so that text in an unknown encoding stays distinct.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Dictionary(IndexSet<Box<[u8]>, foldhash::fast::RandomState>);

impl Dictionary {
    /// The number of names.
    pub fn len(&self) -> usize {
        self.0.len()
    }

    /// Whether there are no names.
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// The code of a name already met.
    #[inline]
    pub fn find(&self, name: &[u8]) -> Option<u32> {
        self.0.get_index_of(name).map(|code| code as u32)
    }

    /// The code of a category without adding it: its own, its hashed one, or the next free one.
    #[inline]
    pub fn peek_category(&self, name: &[u8]) -> u32 {
        self.find(name).unwrap_or_else(|| match self.len() {
            free @ ..limits::CATEGORIES => free as u32,
            _ => {
                (limits::CATEGORIES as u64 + xxhash_rust::xxh3::xxh3_64(name) % limits::HASHED_CATEGORIES as u64) as u32
            }
        })
    }

    /// The code of a category, added if it is new. Past [`limits::CATEGORIES`], new ones share hashed codes.
    #[inline]
    pub fn category(&mut self, name: &[u8]) -> u32 {
        let code = self.peek_category(name);
        if code as usize == self.len() && self.len() < limits::CATEGORIES {
            self.0.insert(name.into());
        }
        code
    }

    /// The code of a class, added if it is new.
    pub fn class(&mut self, name: &[u8]) -> Result<u32> {
        if self.len() == limits::CLASSES && self.find(name).is_none() {
            bail!(Data, "more than {} classes, which is the limit; is this the label column?", limits::CLASSES);
        }
        Ok(self.category(name))
    }

    /// The bytes of a name; none for a hashed code.
    pub fn bytes(&self, code: u32) -> Option<&[u8]> {
        self.0.get_index(code as usize).map(|name| &**name)
    }

    /// A name to show. Bytes that are not UTF-8 appear as escapes.
    pub fn name(&self, code: u32) -> String {
        self.bytes(code).map_or_else(|| format!("(hashed {code})"), Self::show)
    }

    /// All the names to show, in code order.
    pub fn names(&self) -> Vec<String> {
        self.0.iter().map(|name| Self::show(name)).collect()
    }

    /// Bytes as text to show, with escapes for those that are not UTF-8.
    pub fn show(bytes: &[u8]) -> String {
        bytes.utf8_chunks().map(|chunk| format!("{}{}", chunk.valid(), chunk.invalid().escape_ascii())).collect()
    }
}

impl<T: AsRef<[u8]>> FromIterator<T> for Dictionary {
    fn from_iter<I: IntoIterator<Item = T>>(names: I) -> Self {
        Self(names.into_iter().map(|name| name.as_ref().into()).collect())
    }
}

/// One input column.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Feature {
    /// The column's name.
    pub name: String,
    /// What it holds.
    pub kind: Kind,
    /// Its place among the features of its kind.
    pub index: usize,
    /// Its categories, if it is nominal.
    pub categories: Dictionary,
}

/// The features and classes of a stream.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Schema {
    features: Vec<Feature>,
    width: Width,
    /// The name of the label column.
    pub label: String,
    /// The classes.
    pub classes: Dictionary,
}

impl Schema {
    /// A schema with no features or classes yet.
    pub fn new(label: impl Into<String>) -> Self {
        Self { label: label.into(), ..Self::default() }
    }

    /// Adds a feature and returns its position in [`Self::features`].
    pub fn add(&mut self, name: impl Into<String>, kind: Kind) -> usize {
        let count = if kind == Kind::Numeric { &mut self.width.numeric } else { &mut self.width.nominal };
        self.features.push(Feature { name: name.into(), kind, index: *count, categories: Dictionary::default() });
        *count += 1;
        self.features.len() - 1
    }

    /// The features in column order.
    #[inline]
    pub fn features(&self) -> &[Feature] {
        &self.features
    }

    /// The categories of the feature at `position`, to add to.
    #[inline]
    pub fn categories_mut(&mut self, position: usize) -> &mut Dictionary {
        &mut self.features[position].categories
    }

    /// The `index`-th feature of a kind.
    pub fn feature(&self, kind: Kind, index: usize) -> Option<&Feature> {
        self.features.iter().find(|feature| feature.kind == kind && feature.index == index)
    }

    /// How many features, categories and classes there are in all. It grows with every change.
    pub fn size(&self) -> usize {
        self.classes.len() + self.features.iter().map(|feature| 1 + feature.categories.len()).sum::<usize>()
    }

    /// How many features of each kind there are.
    #[inline]
    pub fn width(&self) -> Width {
        self.width
    }
}
