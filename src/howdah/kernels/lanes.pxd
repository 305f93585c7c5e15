cdef extern from "lanes.h" nogil:
    enum: LANES
    ctypedef float Lanes  # so that Cython lets it be added and multiplied
    Lanes lanes_at(const float* address)
    void set_lanes(float* address, Lanes lanes)
    Lanes every_lane(double value)
    float sum_of_lanes(Lanes lanes)
    void add_lanes(double* sums, Lanes lanes)
    Lanes log1p_ratio(Lanes above, Lanes below)
    Lanes larger_lanes(Lanes one, Lanes other)
    Lanes exp_lanes(Lanes values)
