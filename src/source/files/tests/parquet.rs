use ::parquet::data_type::{BoolType, ByteArrayType, DataType, DoubleType, FloatType, Int64Type};
use ::parquet::file::writer::{SerializedFileWriter, SerializedRowGroupWriter};
use ::parquet::schema::parser::parse_message_type;
use proptest::prelude::*;

use super::*;
use crate::chain::Sats;

fn column<T: DataType>(
    group: &mut SerializedRowGroupWriter<Vec<u8>>,
    values: &[T::T],
    levels: Option<(&[i16], &[i16])>,
) {
    let mut column = group.next_column().unwrap().unwrap();
    column.typed::<T>().write_batch(values, levels.unzip().0, levels.unzip().1).unwrap();
    column.close().unwrap();
}

/// Two coinbases in AWS's layout: one pays nobody and A, and one pays B.
fn file<T: DataType>(amounts: [T::T; 3]) -> Vec<u8> {
    let schema = format!(
        "message m {{ required binary hash; required boolean is_coinbase; \
         optional group outputs (LIST) {{ repeated group list {{ optional group element {{ \
         optional binary address; optional {} value; }} }} }} }}",
        T::get_physical_type()
    );
    let schema = parse_message_type(&schema).unwrap().into();
    let mut writer = SerializedFileWriter::new(Vec::new(), schema, Default::default()).unwrap();
    let mut group = writer.next_row_group().unwrap();
    column::<ByteArrayType>(&mut group, &[1, 2].map(|n| (&*txid(n).to_string()).into()), None);
    column::<BoolType>(&mut group, &[true; 2], None);
    column::<ByteArrayType>(&mut group, &["A".into(), "B".into()], Some((&[3, 4, 4], &[0, 1, 0])));
    column::<T>(&mut group, &amounts, Some((&[4, 4, 4], &[0, 1, 0])));
    group.close().unwrap();
    writer.into_inner().unwrap()
}

#[test]
fn btc_doubles_are_rounded_and_stay_with_their_owners() {
    let records = read_bytes(&file::<DoubleType>([0.0, 0.29, 50.0])).unwrap();
    let outputs = records.transactions.iter().flat_map(|tx| &tx.outputs);
    assert_eq!(
        outputs.map(|output| (output.vout, output.owner.as_deref(), output.value)).collect_vec(),
        [(0, None, Sats(0)), (1, Some("A"), Sats(29_000_000)), (0, Some("B"), Sats(5_000_000_000))]
    );
}

#[test]
fn amounts_of_another_type_are_refused() {
    for bytes in [file::<Int64Type>([0, 29, 50]), file::<FloatType>([0.0, 0.29, 50.0])] {
        assert!(refusal(read_bytes(&bytes)).contains("unit is unknown"));
    }
}

proptest! {
    #![proptest_config(seeded(3000))]

    #[test]
    fn a_damaged_file_is_an_error_or_has_no_more_rows_than_it_had(at: prop::sample::Index, byte: u8) {
        let mut bytes = file::<DoubleType>([0.0, 0.29, 50.0]);
        *at.get_mut(&mut bytes) = byte;
        prop_assert!(read_bytes(&bytes).ok().is_none_or(|records| records.transactions.len() <= 2));
    }
}
