//! Parquet's values as JSON: each as the same row would have it in JSON Lines.

use std::io::Write;

use jiff::{SignedDuration, Timestamp, civil};
use parquet::basic::{ConvertedType, LogicalType, TimeUnit};
use parquet::schema::types::ColumnDescriptor;
use serde::Serialize;

const NANOSECONDS_A_DAY: i128 = 86_400_000_000_000;

/// What a column's integers or bytes stand for.
#[derive(Clone, Copy)]
pub enum Meaning {
    Plain,
    Unsigned,
    Decimal {
        scale: i32,
    },
    Date,
    /// Each with the nanoseconds in its unit.
    Time(i128),
    LocalTimestamp(i128),
    UtcTimestamp(i128),
    Uuid,
    Json,
    HalfFloat,
}

impl Meaning {
    /// Older writers give only the "converted" type.
    pub fn of(column: &ColumnDescriptor) -> Self {
        use ConvertedType::*;
        let nanoseconds = |unit: &TimeUnit| match unit {
            TimeUnit::MILLIS => 1_000_000,
            TimeUnit::MICROS => 1_000,
            TimeUnit::NANOS => 1,
        };
        match (column.logical_type_ref(), column.converted_type()) {
            (Some(LogicalType::Timestamp(time)), _) if time.is_adjusted_to_u_t_c => {
                Self::UtcTimestamp(nanoseconds(&time.unit))
            }
            (Some(LogicalType::Timestamp(time)), _) => Self::LocalTimestamp(nanoseconds(&time.unit)),
            (Some(LogicalType::Time(time)), _) => Self::Time(nanoseconds(&time.unit)),
            (Some(LogicalType::Uuid), _) => Self::Uuid,
            (Some(LogicalType::Float16), _) => Self::HalfFloat,
            (_, UINT_8 | UINT_16 | UINT_32 | UINT_64) => Self::Unsigned,
            (_, DECIMAL) => Self::Decimal { scale: column.type_scale() },
            (_, DATE) => Self::Date,
            (_, TIME_MILLIS) => Self::Time(1_000_000),
            (_, TIME_MICROS) => Self::Time(1_000),
            (_, TIMESTAMP_MILLIS) => Self::UtcTimestamp(1_000_000),
            (_, TIMESTAMP_MICROS) => Self::UtcTimestamp(1_000),
            (_, JSON) => Self::Json,
            _ => Self::Plain,
        }
    }

    /// `unsigned` is the same bits without a sign. A time beyond the calendar stays a number.
    pub fn write_integer(self, number: i128, unsigned: u64, out: &mut Vec<u8>) {
        let local = |nanoseconds: i128| {
            let since = SignedDuration::new(
                (nanoseconds / 1_000_000_000).try_into().ok()?,
                (nanoseconds % 1_000_000_000) as i32,
            );
            civil::date(1970, 1, 1).at(0, 0, 0, 0).checked_add(since).ok()
        };
        let time = match self {
            Self::Unsigned => return write(&unsigned, out),
            Self::Decimal { scale } => return write_decimal(number, scale, out),
            Self::Date => local(number * NANOSECONDS_A_DAY).map(|time| time.date().to_string()),
            Self::Time(unit) => local(number * unit).map(|time| time.time().to_string()),
            Self::LocalTimestamp(unit) => local(number * unit).map(|time| time.to_string()),
            Self::UtcTimestamp(unit) => {
                Timestamp::from_nanosecond(number * unit).ok().map(|time| time.to_string())
            }
            _ => None,
        };
        match time {
            Some(time) => write(&time, out),
            None => write(&number, out),
        }
    }

    /// Bytes that are not text, such as a picture, are only named.
    pub fn write_bytes(self, bytes: &[u8], out: &mut Vec<u8>) {
        match (self, bytes) {
            (Self::Decimal { scale }, [first, ..]) if bytes.len() <= size_of::<i128>() => {
                let sign = i128::from(first.cast_signed() >> 7);
                write_decimal(
                    bytes.iter().fold(sign, |number, &byte| number << 8 | i128::from(byte)),
                    scale,
                    out,
                );
            }
            (Self::Uuid, _) if bytes.len() == 16 => {
                let hex: String = bytes.iter().map(|byte| format!("{byte:02x}")).collect();
                write(&[&hex[..8], &hex[8..12], &hex[12..16], &hex[16..20], &hex[20..]].join("-"), out);
            }
            (Self::HalfFloat, &[low, high]) => write(&half_float(u16::from_le_bytes([low, high])), out),
            (Self::Json, _) if let Ok(value) = serde_json::from_slice::<serde_json::Value>(bytes) => {
                write(&value, out)
            }
            // Ids, which the first pass reads for every row, seldom need a check or an escape.
            _ if bytes.iter().fold(true, |is_plain, byte| {
                is_plain & matches!(byte, b' '..=b'!' | b'#'..=b'[' | b']'..=b'~')
            }) =>
            {
                out.push(b'"');
                out.extend_from_slice(bytes);
                out.push(b'"');
            }
            _ => match simdutf8::basic::from_utf8(bytes) {
                Ok(text) => write(text, out),
                Err(_) => write(&format!("({} bytes)", bytes.len()), out),
            },
        }
    }
}

/// A float that is not finite becomes null.
pub fn write(value: &(impl Serialize + ?Sized), out: &mut Vec<u8>) {
    serde_json::to_writer(out, value).expect("memory takes any write");
}

fn write_decimal(digits: i128, scale: i32, out: &mut Vec<u8>) {
    let places = scale.clamp(0, 100) as usize;
    let padded = format!("{:0width$}", digits.unsigned_abs(), width = places + 1);
    let (whole, fraction) = padded.split_at(padded.len() - places);
    let sign = if digits < 0 { "-" } else { "" };
    let point = if places > 0 { "." } else { "" };
    write!(out, "{sign}{whole}{point}{fraction}").expect("memory takes any write");
}

/// IEEE 754's binary16: a sign, five bits of exponent and ten of fraction.
fn half_float(bits: u16) -> f32 {
    let fraction = f32::from(bits & 0x3ff);
    let size = match i32::from(bits >> 10 & 0x1f) {
        0 => fraction * 2_f32.powi(-24),
        31 => f32::NAN,
        exponent => (1024.0 + fraction) * 2_f32.powi(exponent - 25),
    };
    if bits >> 15 == 1 { -size } else { size }
}
