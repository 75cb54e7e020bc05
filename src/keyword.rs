//! Enums that files and menus spell as words.

/// An enum with one word for each variant.
pub trait Keyword: Copy + PartialEq + 'static {
    /// Every variant with its word.
    const WORDS: &'static [(Self, &'static str)];

    /// This variant's word.
    fn word(self) -> &'static str {
        Self::WORDS.iter().find(|(variant, _)| *variant == self).map_or("", |(_, word)| word)
    }

    /// The variant that is spelt exactly so.
    fn from_word(word: &str) -> Option<Self> {
        Self::WORDS.iter().find(|(_, known)| *known == word).map(|(variant, _)| *variant)
    }
}

/// Declares a [`Keyword`] enum, which as a field of [`settings!`](crate::settings) is a choice. The first variant is the
/// default.
///
/// ```
/// playtile::keywords! {
///     /// When it hops.
///     Mood { Calm = "calm", Wild = "wild" }
/// }
/// assert_eq!(playtile::Keyword::word(Mood::default()), "calm");
/// ```
#[macro_export]
macro_rules! keywords {
    ($(#[$doc:meta])* $name:ident { $first:ident = $first_word:literal $(, $variant:ident = $word:literal)* $(,)? }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
        pub enum $name {
            #[default]
            #[doc = concat!("`", $first_word, "`")]
            $first,
            $(#[doc = concat!("`", $word, "`")] $variant,)*
        }

        impl $crate::serde::Serialize for $name {
            fn serialize<S: $crate::serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                serializer.serialize_str($crate::Keyword::word(*self))
            }
        }

        impl<'de> $crate::serde::Deserialize<'de> for $name {
            fn deserialize<D: $crate::serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                let word = <String as $crate::serde::Deserialize>::deserialize(deserializer)?;
                let unknown = || $crate::serde::de::Error::unknown_variant(&word, &[$first_word, $($word),*]);
                $crate::Keyword::from_word(&word).ok_or_else(unknown)
            }
        }

        impl $crate::Keyword for $name {
            const WORDS: &'static [(Self, &'static str)] = &[(Self::$first, $first_word), $((Self::$variant, $word),)*];
        }
    };
}
