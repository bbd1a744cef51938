# The readers of formats other than HDF5.
