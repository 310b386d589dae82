//! Parameters, each declared once. Parsing, checks, help and the Python classes derive from the declaration.

use std::ops::RangeInclusive;

use super::registry::resolve;
use super::{Family, Spec, Value};
use crate::{Error, Result, bail};

/// What a parameter accepts.
#[derive(Clone, Debug, PartialEq)]
pub enum ParamKind {
    /// A whole number.
    Integer,
    /// Any number.
    Number,
    /// `true` or `false`.
    Flag,
    /// One of some words.
    Choice(&'static [&'static str]),
    /// A spec of the given family.
    Spec(Family),
    /// A list of values.
    List(Box<ParamKind>),
    /// A value, or `none`.
    Optional(Box<ParamKind>),
}

/// One declared parameter.
#[derive(Clone, Debug)]
pub struct Param {
    /// Its name in a spec.
    pub name: &'static str,
    /// What it does.
    pub help: &'static str,
    /// What it accepts.
    pub kind: ParamKind,
    /// Its value when a spec leaves it out.
    pub default: Value,
    /// The bounds on its numbers.
    pub range: RangeInclusive<f64>,
}

impl Param {
    /// The accepted values in words.
    pub fn accepts(&self) -> String {
        self.describe(&self.kind)
    }

    fn describe(&self, kind: &ParamKind) -> String {
        let (low, high) = (Value::Number(*self.range.start()), Value::Number(*self.range.end()));
        match kind {
            ParamKind::Integer => format!("a whole number from {low} to {high}"),
            ParamKind::Number => format!("a number from {low} to {high}"),
            ParamKind::Flag => "true or false".to_owned(),
            ParamKind::Choice(words) => format!("one of {}", words.join(", ")),
            ParamKind::Spec(family) => format!("any {family}"),
            ParamKind::List(item) => format!("a list, each {}", self.describe(item)),
            ParamKind::Optional(inner) => format!("{}, or none", self.describe(inner)),
        }
    }

    /// Checks a value and fills in the defaults of the specs within it.
    pub(super) fn check(&self, kind: &ParamKind, value: &Value) -> Result<Value> {
        match (kind, value) {
            (ParamKind::Optional(_), _) if is_none(value) => Ok(value.clone()),
            (ParamKind::Optional(inner), _) => self.check(inner, value),
            (ParamKind::Integer, Value::Number(x)) if x.fract() == 0.0 && self.range.contains(x) => Ok(value.clone()),
            (ParamKind::Number, Value::Number(x)) if self.range.contains(x) => Ok(value.clone()),
            (ParamKind::Flag, Value::Flag(_)) => Ok(value.clone()),
            (ParamKind::Choice(words), Value::Spec(word)) if word.args.is_empty() => match words.contains(&&*word.name)
            {
                true => Ok(value.clone()),
                false => Err(Error::unknown(&format!("value of `{}`,", self.name), &word.name, words.iter().copied())),
            },
            (ParamKind::Spec(family), Value::Spec(spec)) => resolve(*family, spec).map(Value::Spec),
            (ParamKind::List(item), Value::List(values)) => {
                values.iter().map(|value| self.check(item, value)).collect::<Result<_>>().map(Value::List)
            }
            _ => bail!(Usage, "`{}` is {value}, but must be {}", self.name, self.accepts()),
        }
    }
}

fn is_none(value: &Value) -> bool {
    matches!(value, Value::Spec(spec) if spec.name == "none" && spec.args.is_empty())
}

/// A Rust type that a parameter can have.
pub trait ParamValue: Sized {
    /// What a spec may give for it.
    fn kind() -> ParamKind;
    /// The Rust value, if `value` is of the right kind.
    fn read(value: &Value) -> Option<Self>;
}

macro_rules! plain_values {
    ($($type:ty: $kind:ident, $variant:ident;)*) => {$(
        impl ParamValue for $type {
            fn kind() -> ParamKind {
                ParamKind::$kind
            }

            fn read(value: &Value) -> Option<Self> {
                if let Value::$variant(value) = value { Some(*value as Self) } else { None }
            }
        }
    )*};
}

plain_values! {
    usize: Integer, Number;
    u64: Integer, Number;
    f64: Number, Number;
    bool: Flag, Flag;
}

impl<T: ParamValue> ParamValue for Vec<T> {
    fn kind() -> ParamKind {
        ParamKind::List(Box::new(T::kind()))
    }

    fn read(value: &Value) -> Option<Self> {
        if let Value::List(items) = value { items.iter().map(T::read).collect() } else { None }
    }
}

impl<T: ParamValue> ParamValue for Option<T> {
    fn kind() -> ParamKind {
        ParamKind::Optional(Box::new(T::kind()))
    }

    fn read(value: &Value) -> Option<Self> {
        if is_none(value) { Some(None) } else { T::read(value).map(Some) }
    }
}

/// A set of parameters. Declare one with [`params!`](crate::params).
pub trait Params: Sized {
    /// The declarations.
    fn declared() -> Vec<Param>;
    /// The values of a spec that has been checked and filled in.
    fn read(spec: &Spec) -> Option<Self>;
}

impl Params for () {
    fn declared() -> Vec<Param> {
        Vec::new()
    }

    fn read(_: &Spec) -> Option<Self> {
        Some(())
    }
}

/// Declares a struct of parameters: for each its help, type, default as a spec writes it, and range.
///
/// A field written `..name: Type;` takes in all the parameters of another such struct.
///
/// ```
/// skewstream::params! {
///     pub struct StumpParams {
///         /// Rows between two fits.
///         period: usize = "100", 1..=1e6;
///         /// Whether to weigh the classes equally.
///         balanced: bool = "true";
///     }
/// }
/// ```
#[macro_export]
macro_rules! params {
    ($visibility:vis struct $struct:ident {
        $($(#[doc = $help:literal])+ $name:ident: $type:ty = $default:literal $(, $low:literal ..= $high:literal)?;)*
        $(..$shared:ident: $shared_type:ty;)*
    }) => {
        #[doc = "Declared parameters."]
        #[derive(Clone, ::serde::Serialize, ::serde::Deserialize)]
        $visibility struct $struct {
            $($(#[doc = $help])+ pub $name: $type,)*
            $(#[doc = "Parameters shared with others."] pub $shared: $shared_type,)*
        }

        impl $crate::spec::Params for $struct {
            fn declared() -> Vec<$crate::spec::Param> {
                let own = vec![$($crate::spec::Param {
                    name: stringify!($name),
                    help: concat!($($help),+).trim_ascii(),
                    kind: <$type as $crate::spec::ParamValue>::kind(),
                    default: $default.parse().expect("a declared default is valid"),
                    range: [$($low as f64..=$high as f64,)? f64::MIN..=f64::MAX][0].clone(),
                }),*];
                [own $(, <$shared_type as $crate::spec::Params>::declared())*].concat()
            }

            fn read(spec: &$crate::spec::Spec) -> Option<Self> {
                Some(Self {
                    $($name: $crate::spec::ParamValue::read(spec.get(stringify!($name))?)?,)*
                    $($shared: $crate::spec::Params::read(spec)?,)*
                })
            }
        }
    };
}

/// Declares an enum whose variants are the words that a parameter accepts.
macro_rules! choice {
    ($visibility:vis enum $enum:ident { $($variant:ident = $word:literal),+ $(,)? }) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
        #[doc = "The words that a parameter accepts."]
        $visibility enum $enum {
            $(#[doc = $word] #[serde(rename = $word)] $variant),+
        }

        impl $crate::spec::ParamValue for $enum {
            fn kind() -> $crate::spec::ParamKind {
                $crate::spec::ParamKind::Choice(&[$($word),+])
            }

            fn read(value: &$crate::spec::Value) -> Option<Self> {
                let $crate::spec::Value::Spec(word) = value else { return None };
                match word.name.as_str() {
                    $($word => Some(Self::$variant),)+
                    _ => None,
                }
            }
        }
    };
}
pub(crate) use choice;
