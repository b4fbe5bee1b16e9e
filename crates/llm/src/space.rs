//! Making any model's vectors comparable in the way that scores assume.
//!
//! Many models give unrelated texts a cosine of 0.7. Taking away what all texts share brings that to about 0.

/// Unrelated sentences, whose mean stands for what all texts share.
pub fn samples() -> Vec<&'static str> {
    include_str!("../prompts/unrelated.txt").lines().collect()
}

/// Less than the whole mean, so that no unit vector can become zero.
const SHARE: f32 = 0.95;

pub fn centre(vectors: &[Vec<f32>]) -> Vec<f32> {
    let mut centre = vec![0.0; vectors.first().map_or(0, Vec::len)];
    for vector in vectors {
        centre.iter_mut().zip(vector).for_each(|(sum, value)| *sum += SHARE * value / vectors.len() as f32);
    }
    centre
}

/// `vector` is of unit length, and so is the result.
pub fn centred(vector: &[f32], centre: &[f32]) -> Vec<f32> {
    let moved: Vec<f32> = vector.iter().zip(centre).map(|(value, shared)| value - shared).collect();
    unit(&moved).unwrap_or_else(|| vector.to_vec())
}

pub(crate) fn unit(vector: &[f32]) -> Option<Vec<f32>> {
    let length = vector.iter().map(|value| f64::from(*value).powi(2)).sum::<f64>().sqrt();
    length.is_normal().then(|| vector.iter().map(|value| (f64::from(*value) / length) as f32).collect())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn centring_takes_away_what_unrelated_texts_share() {
        let mut random = fastrand::Rng::with_seed(2);
        let mut biased = || unit(&(0..512).map(|_| random.f32()).collect::<Vec<_>>()).unwrap();
        let centre = centre(&samples().iter().map(|_| biased()).collect::<Vec<_>>());
        let cosine = |left: &[f32], right: &[f32]| left.iter().zip(right).map(|(l, r)| l * r).sum::<f32>();
        let (one, other) = (biased(), biased());
        assert!(cosine(&one, &other) > 0.7);
        assert!(cosine(&centred(&one, &centre), &centred(&other, &centre)).abs() < 0.2);
    }
}
