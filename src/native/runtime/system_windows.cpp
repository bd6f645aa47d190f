// Windows on x86-64.
#include <process.h>
#include <windows.h>

#include <string>

#include "runtime/system.hpp"

namespace tc::system {
namespace {

constexpr std::uintptr_t kPage = 4096;
constexpr int kLongestPath = 32768;

template <class Function>
Function* from_c_library(const char* name) {
  return reinterpret_cast<Function*>(reinterpret_cast<void*>(GetProcAddress(GetModuleHandleA("ucrtbase.dll"), name)));
}

}  // namespace

// The room that is lost to a large alignment would be committed, and buy no huge page.
const std::ptrdiff_t kHugePage = kPage;

void prefer_huge_pages(void*, std::size_t) {}
bool is_fresh(const char*) { return false; }

void offer_pages(char* start, std::size_t bytes) {
  const auto address = reinterpret_cast<std::uintptr_t>(start);
  const std::uintptr_t first = (address + kPage - 1) & -kPage, end = (address + bytes) & -kPage;
  if (first < end) VirtualAlloc(reinterpret_cast<void*>(first), end - first, MEM_RESET, PAGE_READWRITE);
}

bool limits_reserved_memory() { return false; }

std::ptrdiff_t l2_bytes() { return 0; }

CpuSet own_cpus() { return {}; }
void confine_this_thread(const CpuSet&) {}
int current_cpu() { return 0; }
void leave_cpu(int, int) {}

bool Thread::start(std::size_t stack_bytes, void (*function)(void*), void* argument) {
  function_ = function;
  argument_ = argument;
  const auto run = [](void* erased) -> unsigned {
    Thread& self = *static_cast<Thread*>(erased);
    self.function_(self.argument_);
    return 0;
  };
  const auto stack = static_cast<unsigned>(stack_bytes);
  handle_ = _beginthreadex(nullptr, stack, run, this, STACK_SIZE_PARAM_IS_A_RESERVATION, nullptr);
  return handle_ != 0;
}

void Thread::join() {
  WaitForSingleObject(reinterpret_cast<HANDLE>(handle_), INFINITE);
  CloseHandle(reinterpret_cast<HANDLE>(handle_));
}

bool at_fork(void (*)(), void (*)()) { return true; }

// GetProcAddress looks in one library alone, so this goes through those that the module imports.
void* find_symbol(const char* module_path, const char* name) {
  std::wstring path(kLongestPath, 0);
  MultiByteToWideChar(CP_UTF8, 0, module_path, -1, path.data(), kLongestPath);
  const char* const image = reinterpret_cast<const char*>(GetModuleHandleW(path.c_str()));
  if (!image) return nullptr;
  const auto* const start = reinterpret_cast<const IMAGE_DOS_HEADER*>(image);
  const auto* const headers = reinterpret_cast<const IMAGE_NT_HEADERS*>(image + start->e_lfanew);
  const DWORD imports = headers->OptionalHeader.DataDirectory[IMAGE_DIRECTORY_ENTRY_IMPORT].VirtualAddress;
  for (auto* entry = reinterpret_cast<const IMAGE_IMPORT_DESCRIPTOR*>(image + imports); entry->Name; ++entry) {
    const HMODULE library = GetModuleHandleA(image + entry->Name);
    const FARPROC symbol = library ? GetProcAddress(library, name) : nullptr;
    if (symbol) return reinterpret_cast<void*>(symbol);
  }
  return nullptr;
}

}  // namespace tc::system

// The generic kernels call these two. The toolchain would link its own, which never use the CPU's instruction, and
// whose fma rounds wrongly near the ends of the range.
extern "C" double fma(double a, double b, double c) {
  static const auto function = tc::system::from_c_library<double(double, double, double)>("fma");
  return function(a, b, c);
}

extern "C" float fmaf(float a, float b, float c) {
  static const auto function = tc::system::from_c_library<float(float, float, float)>("fmaf");
  return function(a, b, c);
}
