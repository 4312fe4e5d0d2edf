"""Reading the question itself, in English and Chinese, without a model."""
