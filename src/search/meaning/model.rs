//! Runs the ONNX model, which turns tokens into a vector.

use std::{
    path::Path,
    sync::{Arc, Mutex, OnceLock, PoisonError},
    thread,
};

use rten::{ModelOptions, RunOptions, ThreadPool, Value};

use super::{
    Installed, Problem, Vector,
    installed::{ModelFiles, Stamp},
    tokenizer::{Familiarity, QueryTokenizer, Tokenizer},
};
use crate::search::index::upkeep::catch_panic;

/// A model that is slow to load and quick on many passages.
pub struct Model {
    network: Network,
    tokenizer: Tokenizer,
}

/// A model that is quick to load, and is loaded when it is first needed. A process has one.
pub struct QueryModel {
    files: ModelFiles,
    /// How the files looked when this was made. One that has been damaged or mended since calls for a new one.
    stamps: [Option<Stamp>; 2],
    network: OnceLock<Result<Network, Problem>>,
    tokenizer: OnceLock<Result<QueryTokenizer, Problem>>,
}

struct Network {
    graph: rten::Model,
    threads: Arc<ThreadPool>,
}

impl Model {
    /// It leaves half of the cores alone.
    pub fn load(files: &ModelFiles) -> Result<Self, Problem> {
        let cores = thread::available_parallelism().map_or(1, usize::from);
        let mut options = ModelOptions::with_all_ops();
        options.prepack_weights(true);
        Ok(Self {
            network: Network::load(files.network.checked_path()?, &options, cores.div_ceil(2))?,
            tokenizer: guarded(|| Tokenizer::load(files.tokenizer.checked_path()?))?,
        })
    }

    pub fn embed(&self, text: &str) -> Result<Vec<f32>, Problem> {
        self.network.run(&guarded(|| self.tokenizer.tokens(text))?)
    }

    pub fn can_read(&self, text: &str) -> Result<bool, Problem> {
        guarded(|| self.tokenizer.can_read(text))
    }
}

impl QueryModel {
    pub fn shared(installed: &Installed) -> Arc<Self> {
        static SHARED: Mutex<Option<Arc<QueryModel>>> = Mutex::new(None);
        let files = &installed.files;
        let stamps = [&files.network, &files.tokenizer].map(|file| Stamp::of(&file.path));
        let mut shared = SHARED.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(model) = &*shared
            && model.files == *files
            && model.stamps == stamps
        {
            return Arc::clone(model);
        }
        let model = Arc::new(Self {
            files: files.clone(),
            stamps,
            network: OnceLock::new(),
            tokenizer: OnceLock::new(),
        });
        *shared = Some(Arc::clone(&model));
        model
    }

    /// Loads the network on another thread. The search by words and the tokenizer together take about as long.
    pub fn start_loading(self: &Arc<Self>) {
        if self.network.get().is_none() {
            let model = Arc::clone(self);
            // With no thread to be had, it is loaded when it is needed.
            let _ = thread::Builder::new().spawn(move || model.network().is_ok());
        }
    }

    pub fn embed(&self, text: &str) -> Result<Vector, Problem> {
        let tokens = self.with_tokenizer_for(text, |tokenizer| tokenizer.tokens(text))?;
        Ok(Vector::new(&self.network()?.run(&tokens)?))
    }

    pub fn can_read(&self, text: &str) -> Result<bool, Problem> {
        // That saves building a tokenizer for English.
        if text.is_ascii() {
            return Ok(true);
        }
        self.with_tokenizer_for(text, |tokenizer| tokenizer.can_read(text))
    }

    pub fn familiarities(&self, words: &[&str]) -> Result<Vec<Familiarity>, Problem> {
        self.with_tokenizer_for(&words.join(" "), |tokenizer| {
            words
                .iter()
                .map(|word| tokenizer.familiarity(word))
                .collect()
        })
    }

    fn with_tokenizer_for<T>(
        &self,
        text: &str,
        work: impl FnOnce(&Tokenizer) -> Result<T, Problem>,
    ) -> Result<T, Problem> {
        guarded(|| self.tokenizer()?.with_tokenizer_for(text, work))
    }

    fn network(&self) -> Result<&Network, Problem> {
        let loaded = self.network.get_or_init(|| {
            let file = self.files.network.checked_path()?;
            Network::load(file, &ModelOptions::with_all_ops(), 1)
        });
        loaded.as_ref().map_err(Problem::clone)
    }

    fn tokenizer(&self) -> Result<&QueryTokenizer, Problem> {
        let load = || QueryTokenizer::load(self.files.tokenizer.checked_path()?);
        self.tokenizer
            .get_or_init(load)
            .as_ref()
            .map_err(Problem::clone)
    }
}

impl Network {
    fn load(file: &Path, options: &ModelOptions, threads: usize) -> Result<Self, Problem> {
        Ok(Self {
            graph: guarded(|| options.load_file(file).map_err(Problem::unusable))?,
            threads: Arc::new(ThreadPool::with_num_threads(threads)),
        })
    }

    /// A panic is kept quiet only on the thread that catches it, which must therefore be the pool's.
    fn run(&self, tokens: &[u32]) -> Result<Vec<f32>, Problem> {
        self.threads.run(|| guarded(|| self.sum_of_vectors(tokens)))
    }

    /// The sum of the tokens' vectors has the direction of their mean.
    fn sum_of_vectors(&self, tokens: &[u32]) -> Result<Vec<f32>, Problem> {
        let mut inputs = Vec::new();
        for id in self.graph.input_ids() {
            let name = self.graph.node_info(*id).and_then(|info| info.name());
            let values: Vec<i32> = match name.unwrap_or_default() {
                "input_ids" => tokens.iter().map(|token| token.cast_signed()).collect(),
                "attention_mask" => vec![1; tokens.len()],
                "token_type_ids" => vec![0; tokens.len()],
                other => return Err(Problem::unusable(format!("it needs the input `{other}`"))),
            };
            let tensor = Value::from_shape([1, tokens.len()], values).map_err(Problem::unusable)?;
            inputs.push((*id, tensor.into()));
        }
        let Some(output) = self.graph.output_ids().first() else {
            return Err(Problem::unusable("it has no output"));
        };
        let mut options = RunOptions::default();
        options.thread_pool = Some(Arc::clone(&self.threads));
        let outputs = self.graph.run_n(inputs, [*output], Some(options));
        let [of_tokens] = outputs.map_err(Problem::unusable)?;
        let Ok(([_, _, dimensions @ (1..)], values)) = of_tokens.into_shape_vec::<f32, 3>() else {
            return Err(Problem::unusable(
                "it does not give a vector for each token",
            ));
        };
        let mut sum = vec![0.0; dimensions];
        for of_token in values.chunks_exact(dimensions) {
            for (total, value) in sum.iter_mut().zip(of_token) {
                *total += value;
            }
        }
        Ok(sum)
    }
}

/// A model from a folder is anyone's file, and may make the runtime or the tokenizer panic.
fn guarded<T>(work: impl FnOnce() -> Result<T, Problem>) -> Result<T, Problem> {
    catch_panic(|| Ok(work())).unwrap_or_else(|_| Err(Problem::unusable("it crashed")))
}
