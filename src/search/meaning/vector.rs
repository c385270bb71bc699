//! A vector of length 1 in two compact forms: a byte for each number, and a bit for the sign of each.
//!
//! Counting the signs that differ is rough but very quick, so it picks the candidates. The bytes then give a similarity
//! that is off by less than 0.01.

/// A vector as it is compared.
#[derive(Clone, Debug)]
pub struct Vector {
    /// Each is an `i8`, as it stands in a file.
    pub(super) bytes: Vec<u8>,
    /// What one step of a byte is worth.
    pub(super) scale: f32,
    pub(super) signs: Vec<u8>,
}

/// The signs are compared this many bytes at a time.
const WORD_BYTES: usize = size_of::<u64>();

pub fn sign_bytes(dimensions: usize) -> usize {
    dimensions.div_ceil(8).next_multiple_of(WORD_BYTES)
}

impl Vector {
    /// Keeps only the direction of the values.
    pub fn new(values: &[f32]) -> Self {
        let largest = values.iter().map(|value| value.abs()).fold(0.0, f32::max);
        let mut bytes = Vec::with_capacity(values.len());
        let mut signs = vec![0; sign_bytes(values.len())];
        for (index, value) in values.iter().enumerate() {
            let step = (value / largest * f32::from(i8::MAX)).round() as i8;
            bytes.push(step.cast_unsigned());
            if *value > 0.0 {
                signs[index / 8] |= 1 << (index % 8);
            }
        }
        let length = (dot_product(&bytes, &bytes) as f32).sqrt();
        Self {
            bytes,
            scale: 1.0 / length.max(1.0),
            signs,
        }
    }

    /// The direction of a weighted sum.
    pub fn blend<'a>(parts: impl IntoIterator<Item = (&'a Self, f32)>) -> Self {
        let mut sum = Vec::new();
        for (vector, weight) in parts {
            sum.resize(vector.bytes.len(), 0.0);
            for (total, byte) in sum.iter_mut().zip(&vector.bytes) {
                *total += f32::from(byte.cast_signed()) * vector.scale * weight;
            }
        }
        Self::new(&sum)
    }

    /// The cosine of the angle between them.
    pub fn similarity(&self, other: &Self) -> f32 {
        self.similarity_to(&other.bytes, other.scale)
    }

    pub(super) fn similarity_to(&self, bytes: &[u8], scale: f32) -> f32 {
        dot_product(&self.bytes, bytes) as f32 * self.scale * scale
    }

    pub(super) fn differing_signs(&self, signs: &[u8]) -> u32 {
        let (own_words, _) = self.signs.as_chunks::<WORD_BYTES>();
        let (other_words, _) = signs.as_chunks::<WORD_BYTES>();
        let mut count = 0;
        for (own, other) in own_words.iter().zip(other_words) {
            count += (u64::from_le_bytes(*own) ^ u64::from_le_bytes(*other)).count_ones();
        }
        count
    }
}

fn dot_product(one: &[u8], other: &[u8]) -> i32 {
    let mut sum = 0;
    for (one, other) in one.iter().zip(other) {
        sum += i32::from(one.cast_signed()) * i32::from(other.cast_signed());
    }
    sum
}

#[cfg(test)]
mod tests {
    use super::Vector;

    #[test]
    fn bytes_keep_the_cosine_and_signs_keep_its_order() {
        let mut random = fastrand::Rng::with_seed(1);
        let mut values = || -> Vec<f32> { (0..384).map(|_| random.f32() - 0.5).collect() };
        let dot = |a: &[f32], b: &[f32]| a.iter().zip(b).map(|(a, b)| a * b).sum::<f32>();
        let (one, far) = (values(), values());
        let near: Vec<f32> = one.iter().zip(&far).map(|(a, b)| 5.0 * (a + b)).collect();
        let target = Vector::new(&one);
        for other in [&one, &near, &far] {
            let cosine = dot(&one, other) / (dot(&one, &one) * dot(other, other)).sqrt();
            assert!((target.similarity(&Vector::new(other)) - cosine).abs() < 0.005);
        }
        let distance = |other: &[f32]| target.differing_signs(&Vector::new(other).signs);
        assert_eq!(distance(&one), 0);
        assert!(distance(&near) < distance(&far));
        assert_eq!(target.similarity(&Vector::new(&[0.0; 384])), 0.0);
    }
}
