//! Tests that need the crate's insides. Those of its public behaviour are in `tests/`.

use std::path::PathBuf;

use fastrand::Rng;

use crate::encoder::{LayerTask, Scratch, Sequence};
use crate::layer::Keep;
use crate::linear::PANEL;
use crate::math::{dot, exp2, gelu};
use crate::matrix::{Matrix, Product};
use crate::model::Model;
use crate::simd::{self, LANES, Lanes, Portable, Task};
use crate::tokenizer::tokenize;

fn model(file: &str) -> Model {
    let folder = std::env::var_os("MEMORY_MODEL_DIR").expect("set MEMORY_MODEL_DIR to the packed models' folder");
    Model::open(&PathBuf::from(folder).join(file), "a model", |_| true).unwrap()
}

fn noise(rng: &mut Rng, count: usize) -> Vec<f32> {
    (0..count).map(|_| rng.f32() * 2.0 - 1.0).collect()
}

fn bits(values: &[f32]) -> &[u32] {
    bytemuck::cast_slice(values)
}

#[test]
fn tokens_match_the_reference() {
    let model = model(crate::EMBEDDER_FILE);
    let reference: serde_json::Value = serde_json::from_str(include_str!("../tests/reference.json")).unwrap();
    for case in reference["tokens"].as_array().unwrap() {
        let text = case["text"].as_str().unwrap();
        let ids = tokenize(&model.weights(0).vocabulary, text, 254).ids;
        assert_eq!(serde_json::json!(ids), case["ids"], "{text:?}");
    }
}

#[test]
fn any_text_gives_ordered_spans_and_a_limit_keeps_a_prefix() {
    let model = model(crate::EMBEDDER_FILE);
    let vocabulary = &model.weights(0).vocabulary;
    let mut rng = Rng::with_seed(1);
    for _ in 0..2000 {
        let character = |_| match rng.u8(..8) {
            0 => ' ',
            1 => rng.char(..),
            2 => rng.char('\0'..'\u{3000}'),
            _ => rng.alphabetic(),
        };
        let text: String = (0..40).map(character).collect();
        let tokens = tokenize(vocabulary, &text, 254);
        assert_eq!(tokens.ids.len(), tokens.spans.len());
        assert!(tokens.spans.iter().all(|span| text.get(span.clone()).is_some_and(|piece| !piece.is_empty())));
        assert!(tokens.spans.is_sorted_by_key(|span| span.start), "{text:?}");
        let limit = rng.usize(..=tokens.ids.len());
        assert_eq!(tokenize(vocabulary, &text, limit).ids, tokens.ids[..limit], "{text:?}");
    }
}

#[test]
fn special_tokens_in_a_text_are_ordinary_text() {
    let model = model(crate::EMBEDDER_FILE);
    let ids = |text| tokenize(&model.weights(0).vocabulary, text, 254).ids;
    assert_eq!(ids("[SEP]"), ids("[ sep ]"));
}

#[test]
fn approximations_are_close() {
    for step in 0..=6000 {
        let x = step as f32 / -100.0;
        assert!((exp2(Portable::splat(x)).to_array()[0] / x.exp2() - 1.0).abs() < 1e-5, "{x}");
    }
    let mut values = [-1e9, -3.0, -1.0, 0.0, 0.5, 1.0, 3.0, 1e9];
    gelu::<Portable>(&mut values);
    let exact: [f32; LANES] = [0.0, -0.004_049_7, -0.158_655_3, 0.0, 0.345_731_2, 0.841_344_7, 2.995_950_3, 1e9];
    assert!(values.iter().zip(exact).all(|(value, exact)| (value - exact).abs() < 1e-5), "{values:?}");
}

/// Inputs equal to the weights meet the Cauchy-Schwarz bound, so they are the worst case for the 16-bit sums.
#[test]
fn products_never_overflow_and_agree_on_every_cpu() {
    const WIDTH: usize = 384;
    let mut rng = Rng::with_seed(2);
    for round in 0..4 * PANEL {
        let mut weights = noise(&mut rng, PANEL * WIDTH);
        for row in weights.chunks_exact_mut(WIDTH) {
            match rng.u8(..4) {
                0 => row[rng.usize(..WIDTH)] = 1000.0,
                1 => row.iter_mut().for_each(|weight| *weight = weight.signum()),
                2 => row.fill(rng.i8(-1..=1).into()),
                _ => {}
            }
        }
        let matrix = &Matrix::new(&weights, &[0.0; PANEL]);

        let (rows, sign) = (1 + round % PANEL, if rng.bool() { 1.0 } else { -1.0 });
        let input: &[f32] = &weights[..rows * WIDTH].iter().map(|weight| weight * sign).collect::<Vec<_>>();
        let (mut fastest, mut portable) = (vec![0.0; rows * PANEL], vec![0.0; rows * PANEL]);
        simd::run(Product { matrix, input, output: &mut fastest });
        Product { matrix, input, output: &mut portable }.run::<Portable>();
        assert_eq!(bits(&fastest), bits(&portable));

        for (index, product) in fastest.iter().enumerate() {
            let (a, b) = (&input[index / PANEL * WIDTH..][..WIDTH], &weights[index % PANEL * WIDTH..][..WIDTH]);
            // Rounding can cost 1.6% on each side; one overflow would cost about 17%.
            assert!((product - dot(a, b)).abs() <= 0.04 * (dot(a, a) * dot(b, b)).sqrt() + 1e-6);
        }
    }
}

#[test]
fn the_portable_code_gives_the_same_bits_through_a_whole_model() {
    [crate::EMBEDDER_FILE, crate::ENGLISH_FILE].map(model).iter().for_each(assert_same_bits);
}

fn assert_same_bits(model: &Model) {
    let weights = model.weights(0);
    let mut rng = Rng::with_seed(3);
    let rows = [0..2, 2..21, 21..59];
    let sequences = rows.clone().map(|rows| Sequence {
        segments: vec![1; rows.len()],
        ids: rows.map(|_| rng.u32(..weights.shape.words as u32)).collect(),
    });
    let [fastest, portable] = [false, true].map(|is_portable| {
        let (shape, keep, mut scratch) = (weights.shape, Keep::AllTokens, Scratch::Heap(Vec::new()));
        let (states, mut buffers) = scratch.divide(shape, 59);
        weights.embeddings.look_up(&sequences, states, buffers.attended);
        for layer in &weights.layers {
            let task = LayerTask { layer, shape, states, rows: &rows, keep, buffers: &mut buffers };
            if is_portable { task.run::<Portable>() } else { simd::run(task) }
        }
        states.to_vec()
    });
    assert!(fastest.iter().all(|value| value.is_finite()));
    assert_eq!(bits(&fastest), bits(&portable));
}
