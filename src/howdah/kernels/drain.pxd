from howdah.kernels.shard cimport Shard


cdef dict drain_shards(Shard* shards, int shard_bits, new_labels, map_in_threads)
