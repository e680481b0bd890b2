cache: {max_size: 64}
