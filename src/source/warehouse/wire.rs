//! ClickHouse's RowBinary format, which every version reads and writes alike.

use crate::chain::{Sats, Txid};

pub trait Wire: Sized {
    fn put(&self, bytes: &mut Vec<u8>);

    /// `None` if the bytes end too soon.
    fn take(bytes: &mut &[u8]) -> Option<Self>;
}

pub fn encode<'a, T: Wire + 'a>(rows: impl IntoIterator<Item = &'a T>) -> Vec<u8> {
    let mut bytes = Vec::new();
    rows.into_iter().for_each(|row| row.put(&mut bytes));
    bytes
}

/// The length of a string or an array, in seven bits a byte.
pub fn put_length(mut length: usize, bytes: &mut Vec<u8>) {
    while length >= 0x80 {
        bytes.push(length as u8 | 0x80);
        length >>= 7;
    }
    bytes.push(length as u8);
}

fn take_length(bytes: &mut &[u8]) -> Option<usize> {
    let mut length = 0;
    for shift in (0..usize::BITS).step_by(7) {
        let byte = u8::take(bytes)?;
        length |= usize::from(byte & 0x7f) << shift;
        if byte < 0x80 {
            return Some(length);
        }
    }
    None
}

pub fn put_string(string: &[u8], bytes: &mut Vec<u8>) {
    put_length(string.len(), bytes);
    bytes.extend(string);
}

pub fn take_string<'a>(bytes: &mut &'a [u8]) -> Option<&'a [u8]> {
    let length = take_length(bytes)?;
    bytes.split_off(..length)
}

/// A string that is not text.
pub struct Blob(pub Vec<u8>);

impl Wire for Blob {
    fn put(&self, bytes: &mut Vec<u8>) {
        put_string(&self.0, bytes);
    }

    fn take(bytes: &mut &[u8]) -> Option<Self> {
        take_string(bytes).map(|string| Self(string.into()))
    }
}

impl Wire for String {
    fn put(&self, bytes: &mut Vec<u8>) {
        put_string(self.as_bytes(), bytes);
    }

    fn take(bytes: &mut &[u8]) -> Option<Self> {
        take_string(bytes).map(|string| Self::from_utf8_lossy(string).into())
    }
}

impl Wire for bool {
    fn put(&self, bytes: &mut Vec<u8>) {
        bytes.push(u8::from(*self));
    }

    fn take(bytes: &mut &[u8]) -> Option<Self> {
        u8::take(bytes).map(|byte| byte != 0)
    }
}

impl Wire for Sats {
    fn put(&self, bytes: &mut Vec<u8>) {
        self.0.put(bytes);
    }

    fn take(bytes: &mut &[u8]) -> Option<Self> {
        u64::take(bytes).map(Self)
    }
}

impl Wire for Txid {
    fn put(&self, bytes: &mut Vec<u8>) {
        bytes.extend(self.0);
    }

    fn take(bytes: &mut &[u8]) -> Option<Self> {
        bytes.split_off(..32)?.try_into().ok().map(Self)
    }
}

/// `Nullable`.
impl<T: Wire> Wire for Option<T> {
    fn put(&self, bytes: &mut Vec<u8>) {
        self.is_none().put(bytes);
        self.iter().for_each(|value| value.put(bytes));
    }

    fn take(bytes: &mut &[u8]) -> Option<Self> {
        if bool::take(bytes)? { Some(None) } else { T::take(bytes).map(Some) }
    }
}

/// `Array`.
impl<T: Wire> Wire for Vec<T> {
    fn put(&self, bytes: &mut Vec<u8>) {
        put_length(self.len(), bytes);
        self.iter().for_each(|item| item.put(bytes));
    }

    fn take(bytes: &mut &[u8]) -> Option<Self> {
        let length = take_length(bytes).filter(|&length| length <= bytes.len())?;
        let mut items = Self::with_capacity(length.min(1 << 16));
        for _ in 0..length {
            items.push(T::take(bytes)?);
        }
        Some(items)
    }
}

macro_rules! integers {
    ($($integer:ty),*) => {$(
        impl Wire for $integer {
            fn put(&self, bytes: &mut Vec<u8>) {
                bytes.extend(self.to_le_bytes());
            }

            fn take(bytes: &mut &[u8]) -> Option<Self> {
                bytes.split_off(..size_of::<Self>())?.try_into().ok().map(Self::from_le_bytes)
            }
        }
    )*};
}

integers!(u8, u16, u32, u64, i64);

macro_rules! tuple {
    ($($place:tt $item:ident),*) => {
        impl<$($item: Wire),*> Wire for ($($item,)*) {
            fn put(&self, bytes: &mut Vec<u8>) {
                $(self.$place.put(bytes);)*
            }

            fn take(bytes: &mut &[u8]) -> Option<Self> {
                Some(($($item::take(bytes)?,)*))
            }
        }
    };
}

tuple!(0 A, 1 B);
tuple!(0 A, 1 B, 2 C);
tuple!(0 A, 1 B, 2 C, 3 D);
tuple!(0 A, 1 B, 2 C, 3 D, 4 E);
