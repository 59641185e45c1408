"""Training the model of terms on thesauri."""
