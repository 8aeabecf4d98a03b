// The model that the made-up job trains, as its profile would show it.

#ifndef TRACEZOOM_BENCH_GENERATOR_MODEL_H_
#define TRACEZOOM_BENCH_GENERATOR_MODEL_H_

#include "absl/strings/string_view.h"

namespace tracezoom::generator {

struct Operator {
  absl::string_view module;  // The nn.Module that calls it, if any.
  absl::string_view name;
  absl::string_view inner;  // The operator that it dispatches to, which launches the kernel.
  absl::string_view kernel;
  absl::string_view gradient;  // Its node in the backward graph.
  absl::string_view gradient_kernel;
  absl::string_view dims;
  double micros;
  bool has_weights;  // Then the backward pass runs a second kernel.
};

inline constexpr int kLayers = 24;

inline constexpr Operator kEmbedding[] = {
    {"Embedding", "embedding", "index_select", "indexSelectLargeIndex<BFloat16>", "Embedding",
     "embedding_backward_feature_kernel", "[[50304, 2048], [8, 2048]]", 210, false},
    {"Dropout", "dropout", "native_dropout", "fused_dropout_kernel_vec", "NativeDropout",
     "masked_scale_kernel", "[[8, 2048, 2048]]", 34, false},
};

inline constexpr Operator kAttention[] = {
    {"RMSNorm", "rms_norm", "_fused_rms_norm", "rms_norm_fwd_kernel", "RmsNorm",
     "rms_norm_bwd_kernel", "[[8, 2048, 2048], [2048]]", 22, false},
    {"Linear", "linear", "addmm", "sm90_xmma_gemm_bf16_tn_128x256x64", "Addmm",
     "sm90_xmma_gemm_bf16_nn_128x256x64", "[[16384, 2048], [2048, 6144]]", 310, true},
    {"RotaryEmbedding", "mul", "mul_", "rotary_embedding_kernel", "Mul",
     "elementwise_kernel<MulFunctor>", "[[8, 16, 2048, 128], [2048, 128]]", 18, false},
    {"", "contiguous", "copy_", "direct_copy_kernel_cuda", "Clone",
     "unrolled_elementwise_kernel<Copy>", "[[8, 16, 2048, 128]]", 9, false},
    {"", "scaled_dot_product_attention", "_flash_attention_forward",
     "flash_fwd_kernel<128, causal>", "FlashAttention", "flash_bwd_dq_dk_dv_kernel<128>",
     "[[8, 16, 2048, 128]]", 420, false},
    {"Linear", "linear", "mm", "sm90_xmma_gemm_bf16_tn_128x128x64", "Mm",
     "sm90_xmma_gemm_bf16_nn_128x128x64", "[[16384, 2048], [2048, 2048]]", 115, true},
    {"", "add", "add_", "vectorized_elementwise_kernel<Add>", "Add",
     "vectorized_elementwise_kernel<Add>", "[[8, 2048, 2048], [8, 2048, 2048]]", 12, false},
};

inline constexpr Operator kFeedForward[] = {
    kAttention[0],
    {"Linear", "linear", "mm", "sm90_xmma_gemm_bf16_tn_256x128x64", "Mm",
     "sm90_xmma_gemm_bf16_nn_256x128x64", "[[16384, 2048], [2048, 11008]]", 520, true},
    {"SiLU", "silu", "silu_", "triton_poi_fused_mul_silu_0", "Silu",
     "triton_poi_fused_silu_backward_1", "[[8, 2048, 5504]]", 41, false},
    {"Linear", "linear", "mm", "sm90_xmma_gemm_bf16_tn_128x256x32", "Mm",
     "sm90_xmma_gemm_bf16_nn_128x256x32", "[[16384, 5504], [5504, 2048]]", 270, true},
    kEmbedding[1],
    kAttention[6],
};

inline constexpr Operator kHead[] = {
    kAttention[0],
    {"Linear", "linear", "mm", "cutlass_tensorop_bf16_s16816gemm_tn", "Mm",
     "cutlass_tensorop_bf16_s16816gemm_nn", "[[16384, 2048], [2048, 50304]]", 2400, true},
    {"", "log_softmax", "_log_softmax", "cunn_SoftMaxForward", "LogSoftmax", "cunn_SoftMaxBackward",
     "[[16384, 50304]]", 880, false},
    {"CrossEntropyLoss", "nll_loss", "nll_loss_forward", "nll_loss_forward_reduce_kernel_2d",
     "NllLoss", "nll_loss_backward_reduce_kernel_2d", "[[16384, 50304], [16384]]", 64, false},
};

}  // namespace tracezoom::generator

#endif  // TRACEZOOM_BENCH_GENERATOR_MODEL_H_
