// Acts out one step of data-parallel training: load a batch, forward, backward, update.

#include <span>
#include <string>

#include "absl/strings/str_cat.h"
#include "bench/generator/model.h"
#include "bench/generator/script.h"
#include "bench/generator/simulator.h"

namespace tracezoom::generator {
namespace {

constexpr double kMiB = 1 << 20;

Op Python(absl::string_view name) { return {std::string(name), "python_function"}; }
Op Annotation(absl::string_view name) { return {std::string(name), "user_annotation"}; }
Op Runtime(absl::string_view name) { return {std::string(name), "cuda_runtime"}; }
Op Aten(absl::string_view name) { return {absl::StrCat("aten::", name), "cpu_op"}; }
Op Aten(absl::string_view name, absl::string_view dims) {
  return {absl::StrCat("aten::", name), "cpu_op", {{"input_dims", std::string(dims)}}};
}
Op Kernel(absl::string_view name) {
  const uint64_t bits = Mix(name.size(), name.back());
  return {std::string(name),
          "kernel",
          {{"grid", absl::StrCat(128 << bits % 5, ", 1, 1")},
           {"registers", static_cast<int64_t>(32 + 8 * (bits % 23))},
           {"occupancy", 0.125 * static_cast<double>(2 + bits % 7)}}};
}
Op Transfer(absl::string_view name, absl::string_view category, int64_t bytes) {
  return {std::string(name), std::string(category), {{"bytes", bytes}}};
}

class TrainingStep : Simulator {
 public:
  TrainingStep(StepKind kind, OpTable& ops) : Simulator(ops), kind_(kind), ops_(ops) {}

  Script Write() {
    for (const Part loader : {kLoader0, kLoader1, kLoader2}) LoadBatch(loader);
    SwitchTo(kMain);
    Call(ops_.ops()[OpTable::kStep], [&] {
      Block(Python("dataloader.py(1324): _next_data"),
            kind_ == kStarvedOfInput ? now(kLoader0) : 900'000);
      SwitchTo(kTrainer);
      WaitUntil(kTrainer, now(kMain));
      Call(Python("train.py(212): train_step"), [&] { Train(); });
      SwitchTo(kMain);
      Call(Python("parallel_apply.py(88): parallel_apply"),
           [&] { Block(Python("threading.py(1119): join"), now(kTrainer)); });
      Call(Python("train.py(301): log_metrics"),
           [&] { Work(Python("writer.py(391): add_scalar"), 420); });
      if (kind_ == kCheckpoints) SaveCheckpoint();
    });
    return Finish();
  }

 private:
  void LoadBatch(Part loader) {
    const int number = loader - kLoader0;
    const bool is_slow = kind_ == kStarvedOfInput && number == 0;
    SwitchTo(loader);
    WaitUntil(loader, 1'200'000 + number * 41'000'000);
    Sample(kQueue, now(loader), is_slow ? 0 : 5);
    Call(Python("fetch.py(52): fetch"), [&] {
      for (int row = 0; row < 16; ++row) {
        Call(Python("dataset.py(140): __getitem__"), [&] {
          Work(Transfer("shards.py(77): read_record", "python_function", 65536),
               is_slow && row == 5 ? 68'000 : 260);
          Work(Python("zstd.py(31): decompress"), 330);
          Call(Python("tokenizer.py(204): encode"), [&] {
            for (int i = 0; i <= row % 4; ++i) Work(Python("bpe.py(58): merge_pairs"), 310);
          });
        });
      }
      Call(Python("collate.py(277): default_collate"), [&] { Work(Aten("stack"), 640); });
      Work(Aten("pin_memory"), 380);
    });
    Sample(kQueue, now(loader), is_slow ? 1 : 6);
  }

  void Train() {
    Call(Aten("to", "[[8, 2048]]"), [&] {
      Launch("cudaMemcpyAsync", kCopy, Transfer("Memcpy HtoD", "gpu_memcpy", 16 << 20), 740);
    });
    WaitUntil(kCompute, now(kCopy));
    Call(Annotation("forward"), [&] { Forward(); });
    if (kind_ == kCollectsGarbage) Work(Python("gc.collect (generation 2)"), 74'000);
    Call(Annotation("backward"), [&] { Backward(); });
    WaitUntil(kCompute, now(kCollective));
    Call(Annotation("Optimizer.step#AdamW.step"), [&] { Update(); });
    WaitUntil(kCopy, now(kCompute));
    Call(Aten("item"), [&] {
      Launch("cudaMemcpyAsync", kCopy, Transfer("Memcpy DtoH", "gpu_memcpy", 4), 3);
      Block(Runtime("cudaStreamSynchronize"), now(kCopy));
    });
  }

  void Forward() {
    Run("embed.py(40): forward", kEmbedding);
    for (int layer = 0; layer < kLayers; ++layer) {
      Call(Python(absl::StrCat("nn.Module: TransformerBlock_", layer)), [&] {
        Call(Python(absl::StrCat("nn.Module: Attention_", layer)),
             [&] { Run("attention.py(96): forward", kAttention); });
        Call(Python(absl::StrCat("nn.Module: FeedForward_", layer)),
             [&] { Run("mlp.py(33): forward", kFeedForward); });
      });
    }
    Run("head.py(58): forward", kHead);
  }

  void Run(absl::string_view function, std::span<const Operator> operators) {
    Call(Python(function), [&] {
      for (const Operator& op : operators) {
        const auto dispatch = [&] {
          Call(Aten(op.name, op.dims), [&] { Dispatch(op.inner, op.kernel, op.micros); });
        };
        op.module.empty() ? dispatch()
                          : Call(Python(absl::StrCat("nn.Module: ", op.module)), dispatch);
        Allocate(op.micros);
      }
    });
  }

  void Dispatch(absl::string_view name, absl::string_view kernel, double micros) {
    Work(Aten(micros > 100 ? "transpose" : "view"), 14);
    Call(Aten(name), [&] {
      Work(Aten("empty"), 55);
      Launch("cudaLaunchKernel", kCompute, Kernel(kernel), micros);
    });
  }

  void Backward() {
    Differentiate(kHead);
    for (int layer = kLayers - 1; layer >= 0; --layer) {
      Call(Annotation(absl::StrCat("backward: layers.", layer)), [&] {
        Differentiate(kFeedForward);
        Differentiate(kAttention);
      });
      if (layer % 2 == 0) AllReduce("ncclDevKernel_AllReduce_Sum_bf16_RING_LL", 200 << 20, 4300);
    }
    Differentiate(kEmbedding);
    AllReduce("ncclDevKernel_AllReduce_Sum_f32_TREE_LL", 412 << 20, 8200);
  }

  void Differentiate(std::span<const Operator> operators) {
    for (auto op = operators.rbegin(); op != operators.rend(); ++op) {
      const std::string node = absl::StrCat(op->gradient, "Backward0");
      Call({absl::StrCat("autograd::engine::evaluate_function: ", node), "cpu_op"}, [&] {
        Call({node, "cpu_op", {{"input_dims", std::string(op->dims)}}}, [&] {
          Dispatch(op->inner, op->gradient_kernel, op->micros * (op->has_weights ? 1.05 : 1.9));
          if (op->has_weights) Dispatch("mm", absl::StrCat(op->kernel, "_splitk"), op->micros);
        });
        if (op->has_weights) Work({"torch::autograd::AccumulateGrad", "cpu_op"}, 9);
      });
      Allocate(-op->micros);
    }
  }

  void AllReduce(absl::string_view kernel, int64_t bytes, double micros) {
    Instant(Annotation("gradient bucket ready"));
    WaitUntil(kCollective, now(kCompute));
    Call(Transfer("c10d::allreduce_", "cpu_op", bytes), [&] {
      Work(Runtime("cudaStreamWaitEvent"), 2);
      Launch("cuLaunchKernelEx", kCollective, Transfer(kernel, "kernel", bytes), micros);
    });
  }

  void Update() {
    for (const absl::string_view name :
         {"norm", "mul_", "lerp_", "addcmul_", "sqrt", "div_", "addcdiv_", "zero_"}) {
      Call(Aten(absl::StrCat("_foreach_", name)), [&] {
        const Op kernel = Kernel(absl::StrCat("multi_tensor_apply_kernel<", name, ">"));
        for (int i = 0; i < 9; ++i) Launch("cudaLaunchKernel", kCompute, kernel, 95);
      });
    }
  }

  void SaveCheckpoint() {
    Call(Python("checkpoint.py(64): save"), [&] {
      for (int layer = 0; layer < kLayers; ++layer) {
        Call(Python(absl::StrCat("save: layers.", layer)), [&] {
          Work(Python("serialization.py(852): _save"), 2100);
          Work(Transfer("<built-in method write>", "python_function", 600 << 20), 9400);
        });
      }
      Work(Python("<built-in function fsync>"), 61'000);
    });
  }

  // Activations grow with the work that made them.
  void Allocate(double micros) {
    memory_bytes_ += micros * kMiB;
    Sample(kMemory, now(kCompute), memory_bytes_);
  }

  const StepKind kind_;
  const OpTable& ops_;
  double memory_bytes_ = 19'400 * kMiB;
};

}  // namespace

Script WriteTrainingStep(StepKind kind, OpTable& ops) { return TrainingStep(kind, ops).Write(); }

}  // namespace tracezoom::generator
