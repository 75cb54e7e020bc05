//! `data:` URLs, by which an atlas embeds its image.

use base64::Engine;
use base64::engine::{DecodePaddingMode, GeneralPurpose, GeneralPurposeConfig};
use percent_encoding::percent_decode_str;

const BASE64: GeneralPurpose = GeneralPurpose::new(
    &base64::alphabet::STANDARD,
    GeneralPurposeConfig::new().with_decode_padding_mode(DecodePaddingMode::Indifferent),
);

/// Whether `reference` is a `data:` URL.
pub(super) fn is_data_url(reference: &str) -> bool {
    reference.get(.."data:".len()).is_some_and(|scheme| scheme.eq_ignore_ascii_case("data:"))
}

/// Returns the content of a `data:` URL, or the cause of the failure.
pub(super) fn decode_data_url(url: &str) -> Result<Vec<u8>, String> {
    let (header, payload) = url.split_once(',').ok_or("image data URL has no comma before its data")?;
    let mut bytes: Vec<u8> = percent_decode_str(payload).collect();
    if !header.rsplit(';').next().is_some_and(|encoding| encoding.trim().eq_ignore_ascii_case("base64")) {
        return Ok(bytes);
    }
    bytes.retain(|byte| !byte.is_ascii_whitespace());
    BASE64.decode(bytes).map_err(|error| format!("image data URL is not valid base64: {error}"))
}
