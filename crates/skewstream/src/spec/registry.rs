//! The open registry of everything that a spec can name.

use std::any::Any;
use std::fmt;
use std::marker::PhantomData;
use std::str::FromStr;
use std::sync::{Arc, LazyLock, PoisonError, RwLock};

use serde::{Deserialize, Serialize};

use super::{Param, ParamKind, ParamValue, Params, Spec, Value};
use crate::{Error, Result, bail, limits};

/// What a spec names.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Family {
    /// A classifier.
    Learner,
    /// A drift detector.
    Detector,
    /// A generated stream.
    Generator,
    /// A way to average scores along a stream.
    Evaluator,
}

impl fmt::Display for Family {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&format!("{self:?}").to_lowercase())
    }
}

/// The type that the entries of one family build.
pub trait Component: 'static {
    /// That family.
    const FAMILY: Family;
}

type Build = dyn Fn(&Spec, u64) -> Result<Box<dyn Any>> + Send + Sync;

/// Something that a spec can name.
pub struct Entry {
    /// Its name in a spec.
    pub name: String,
    /// What it is.
    pub family: Family,
    /// A one-sentence summary, then any details.
    pub about: String,
    /// Its parameters.
    pub params: Vec<Param>,
    /// Whether it runs in another language. It then gets rows with names, and its memory is unknown.
    pub is_foreign: bool,
    build: Box<Build>,
}

impl Entry {
    /// An entry whose `build` makes the thing from its checked parameters and a seed.
    pub fn new<P: Params, T: Component + ?Sized>(
        name: &str,
        about: &str,
        build: impl Fn(P, u64) -> Result<Box<T>> + Send + Sync + 'static,
    ) -> Self {
        let build = move |spec: &Spec, seed| match P::read(spec) {
            Some(params) => Ok(Box::new(build(params, seed)?) as Box<dyn Any>),
            None => bail!(Data, "`{spec}` does not fit the declared parameters"),
        };
        let (name, about) = (name.to_owned(), about.to_owned());
        Self { name, family: T::FAMILY, about, params: P::declared(), is_foreign: false, build: Box::new(build) }
    }

    /// Gives a parameter another default than its declaration, which other entries share.
    pub fn with_default(mut self, name: &str, default: &str) -> Self {
        let param = self.params.iter_mut().find(|param| param.name == name).expect("the parameter is declared");
        param.default = default.parse().expect("a declared default is valid");
        self
    }

    /// Marks it as running in another language.
    pub fn foreign(self) -> Self {
        Self { is_foreign: true, ..self }
    }

    /// The first sentence of [`Self::about`].
    pub fn summary(&self) -> &str {
        self.about.find(". ").map_or(&self.about, |end| &self.about[..=end])
    }

    /// A parameter by name.
    pub fn param(&self, name: &str) -> Result<&Param> {
        let found = self.params.iter().find(|param| param.name == name);
        found.ok_or_else(|| Error::unknown("parameter", name, self.params.iter().map(|p| p.name)).at(&self.name))
    }
}

static REGISTRY: LazyLock<RwLock<Vec<Arc<Entry>>>> =
    LazyLock::new(|| RwLock::new(crate::builtin::entries().into_iter().map(Arc::new).collect()));

/// Adds an entry, so that specs can name it. Its name must be new.
pub fn register(entry: Entry) -> Result<()> {
    if !entry.name.parse().is_ok_and(|spec: Spec| spec == Spec::named(&entry.name)) {
        bail!(Usage, "`{}` cannot be a name: use letters, digits and underscores", entry.name);
    }
    let mut entries = REGISTRY.write().unwrap_or_else(PoisonError::into_inner);
    if entries.iter().any(|other| other.name == entry.name) {
        bail!(Usage, "the name `{}` is taken", entry.name);
    }
    entries.push(Arc::new(entry));
    Ok(())
}

/// Every entry, in the order of registration.
pub fn entries() -> Vec<Arc<Entry>> {
    REGISTRY.read().unwrap_or_else(PoisonError::into_inner).clone()
}

fn find(name: &str) -> Option<Arc<Entry>> {
    REGISTRY.read().unwrap_or_else(PoisonError::into_inner).iter().find(|entry| entry.name == name).cloned()
}

/// An entry by name, within one family or among all.
pub fn entry(family: Option<Family>, name: &str) -> Result<Arc<Entry>> {
    let is_wanted = |entry: &Arc<Entry>| family.is_none_or(|family| family == entry.family);
    find(name).filter(is_wanted).ok_or_else(|| {
        let what = family.map_or("name".to_owned(), |family| family.to_string());
        Error::unknown(&what, name, entries().iter().filter(|entry| is_wanted(entry)).map(|entry| entry.name.as_str()))
    })
}

/// Checks a spec and fills in its defaults, in declared order.
pub(super) fn resolve(family: Family, spec: &Spec) -> Result<Spec> {
    let entry = entry(Some(family), &spec.name)?;
    for (position, (name, _)) in spec.args.iter().enumerate() {
        entry.param(name)?;
        if spec.args[..position].iter().any(|(earlier, _)| earlier == name) {
            bail!(Usage, "{}: `{name}` is given twice", spec.name);
        }
    }
    let args = entry.params.iter().map(|param| {
        let value = param.check(&param.kind, spec.get(param.name).unwrap_or(&param.default));
        Ok((param.name.to_owned(), value.map_err(|error| error.at(&spec.name))?))
    });
    Ok(Spec { name: spec.name.clone(), args: args.collect::<Result<_>>()? })
}

/// A filled-in value without the parameters that are at their defaults.
fn shorten(value: &Value) -> Value {
    match value {
        Value::List(items) => Value::List(items.iter().map(shorten).collect()),
        Value::Spec(spec) => {
            let Some(entry) = find(&spec.name) else { return value.clone() };
            let is_default = |name: &str, value: &Value| {
                entry.param(name).and_then(|p| p.check(&p.kind, &p.default)).is_ok_and(|default| default == *value)
            };
            let changed = spec.args.iter().filter(|(name, value)| !is_default(name, value));
            let args = changed.map(|(name, value)| (name.clone(), shorten(value))).collect();
            Value::Spec(Spec { name: spec.name.clone(), args })
        }
        _ => value.clone(),
    }
}

/// How many base learners a filled-in value can come to hold.
fn members(value: &Value) -> f64 {
    match value {
        Value::List(items) => items.iter().map(members).fold(1.0, f64::max),
        Value::Spec(spec) => {
            let size = spec.get("max_size").or(spec.get("size")).and_then(f64::read).unwrap_or(1.0);
            size * spec.args.iter().map(|(_, value)| members(value)).fold(1.0, f64::max)
        }
        _ => 1.0,
    }
}

fn is_foreign(value: &Value) -> bool {
    match value {
        Value::List(items) => items.iter().any(is_foreign),
        Value::Spec(spec) => {
            find(&spec.name).is_some_and(|entry| entry.is_foreign)
                || spec.args.iter().any(|(_, value)| is_foreign(value))
        }
        _ => false,
    }
}

/// A checked spec with its defaults filled in, from which any number of `T` can be built.
///
/// It displays without the parameters that are at their defaults.
#[derive(Serialize, Deserialize)]
#[serde(transparent, bound = "")]
pub struct Recipe<T: ?Sized> {
    spec: Spec,
    #[serde(skip)]
    builds: PhantomData<fn() -> Box<T>>,
}

impl<T: Component + ?Sized> Recipe<T> {
    /// Checks a spec, as far as can be done without rows.
    pub fn new(spec: &Spec) -> Result<Self> {
        let recipe = Self { spec: resolve(T::FAMILY, spec)?, builds: PhantomData };
        if T::FAMILY == Family::Learner && members(&Value::Spec(recipe.spec.clone())) > limits::MEMBERS as f64 {
            bail!(Usage, "`{spec}` holds more than {} members in all, which is the limit", limits::MEMBERS);
        }
        recipe.build(0)?;
        Ok(recipe)
    }

    /// The spec with every parameter.
    pub fn full(&self) -> &Spec {
        &self.spec
    }

    /// Whether any part of it runs in another language.
    pub fn is_foreign(&self) -> bool {
        is_foreign(&Value::Spec(self.spec.clone()))
    }

    /// Builds one.
    pub fn build(&self, seed: u64) -> Result<Box<T>> {
        let entry = entry(Some(T::FAMILY), &self.spec.name)?;
        let built = (entry.build)(&self.spec, seed).map_err(|error| error.at(&self.spec.name))?;
        Ok(*built.downcast().expect("each family has one component type"))
    }
}

impl<T: Component + ?Sized> FromStr for Recipe<T> {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        Self::new(&text.parse()?)
    }
}

impl<T: Component + ?Sized> ParamValue for Recipe<T> {
    fn kind() -> ParamKind {
        ParamKind::Spec(T::FAMILY)
    }

    fn read(value: &Value) -> Option<Self> {
        if let Value::Spec(spec) = value { Some(Self { spec: spec.clone(), builds: PhantomData }) } else { None }
    }
}

impl<T: ?Sized> Clone for Recipe<T> {
    fn clone(&self) -> Self {
        Self { spec: self.spec.clone(), builds: PhantomData }
    }
}

impl<T: ?Sized> PartialEq for Recipe<T> {
    fn eq(&self, other: &Self) -> bool {
        self.spec == other.spec
    }
}

impl<T: ?Sized> fmt::Display for Recipe<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        shorten(&Value::Spec(self.spec.clone())).fmt(f)
    }
}

impl<T: ?Sized> fmt::Debug for Recipe<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
